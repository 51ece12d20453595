use session_scoped::{Run, session_scoped};

struct Empty;

type Reply<T> = Result<T, Empty>;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn pop(&mut self, run: &Run) -> Reply<String> {
        self.todos.pop().ok_or(Empty)
    }
}

fn main() {}
