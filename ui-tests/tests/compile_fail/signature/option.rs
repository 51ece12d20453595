use session_scoped::{Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn first(&self, run: &Run) -> Option<String> {
        Some(self.todos.first()?.clone())
    }
}

fn main() {}
