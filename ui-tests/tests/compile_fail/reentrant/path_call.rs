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

    async fn clear(&mut self, ctx: &Run) -> Result<usize, Error> {
        self.todos.clear();
        Self::count(self, ctx).await
    }
}

fn main() {}
