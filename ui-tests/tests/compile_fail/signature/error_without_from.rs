use session_scoped::{Run, session_scoped};

struct Empty;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn pop(&mut self, run: &Run) -> Result<String, Empty> {
        self.todos.pop().ok_or(Empty)
    }
}

fn main() {}
