use session_scoped::{Dropped, session_scoped};

async fn save(_todos: &[String], _dropped: Dropped) {}

#[session_scoped]
struct Tools {
    #[session(on_drop = save)]
    todos: Vec<String>,
}

fn main() {}
