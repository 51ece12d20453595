use session_scoped::{Scoped, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Scoped<Vec<String>>,
}

fn main() {}
