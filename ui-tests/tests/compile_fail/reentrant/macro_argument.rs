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

    async fn clear(&mut self, run: &Run) -> Result<String, Error> {
        self.todos.clear();
        Ok(format!("{} left", self.count(run).await?))
    }
}

fn main() {}
