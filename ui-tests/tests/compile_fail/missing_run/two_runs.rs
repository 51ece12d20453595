use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn count(&self, mine: &Run, yours: &Run) -> Result<usize, Error> {
        Ok(self.todos.len())
    }
}

fn main() {}
