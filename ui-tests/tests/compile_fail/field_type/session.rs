use session_scoped::{Session, session_scoped};

#[session_scoped]
struct Tools {
    #[user]
    open: Vec<Session>,
}

fn main() {}
