use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn count(&self, run: &Run) -> Result<usize, Error> {
        Ok(self.todos.len())
    }

    async fn pop(&mut self, run: &Run) -> Result<bool, Error> {
        Ok(match self.todos.pop() {
            Some(_) if self.count(run).await? > 0 => true,
            _ => false,
        })
    }
}

fn main() {}
