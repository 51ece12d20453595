use session_scoped::{Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    #[helper]
    fn label(&self, run: &Run) -> String {
        format!("{}: {}", run.key(), self.todos.len())
    }
}

fn main() {}
