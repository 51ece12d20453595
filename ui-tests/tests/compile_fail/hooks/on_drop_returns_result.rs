use session_scoped::{Dropped, session_scoped};

fn save(_todos: Vec<String>, _dropped: Dropped) -> std::io::Result<()> {
    Ok(())
}

#[session_scoped]
struct Tools {
    #[session(on_drop = save)]
    todos: Vec<String>,
}

fn main() {}
