use session_scoped::{Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn count(&self, run: &Run) -> usize {
        self.todos.len()
    }
}

fn main() {}
