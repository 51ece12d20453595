use session_scoped::{Credential, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    token: Option<Credential>,
}

fn main() {}
