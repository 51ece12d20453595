use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session(on_drop = |_, _| ())]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn count(&self, run: &Run) -> Result<usize, Error> {
        Ok(self.todos.len())
    }

    async fn last(&self, run: &Run) -> Result<String, Error> {
        let count = self.count(run).await?;
        Ok(self.todos[count - 1].clone())
    }
}

fn main() {}
