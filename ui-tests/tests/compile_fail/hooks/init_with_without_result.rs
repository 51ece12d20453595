use session_scoped::{Run, session_scoped};

async fn load(_run: &Run) -> Vec<String> {
    Vec::new()
}

#[session_scoped]
struct Tools {
    #[session(init_with = load)]
    todos: Vec<String>,
}

fn main() {}
