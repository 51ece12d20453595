use session_scoped::{Error, Run, session_scoped};

struct Tools {
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn count(&self, run: &Run) -> Result<usize, Error> {
        Ok(self.todos.len())
    }
}

fn main() {}
