use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[async_trait::async_trait]
trait Count {
    async fn count(&self, run: &Run) -> Result<usize, Error>;
}

#[async_trait::async_trait]
#[session_scoped]
impl Count for Tools {
    async fn count(&self, run: &Run) -> Result<usize, Error> {
        Ok(self.todos.len())
    }
}

fn main() {}
