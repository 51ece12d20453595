use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn drain(&mut self, run: &Run) -> Result<(), Error> {
        if self.todos.pop().is_some() {
            Box::pin(self.drain(run)).await?;
        }
        Ok(())
    }
}

fn main() {}
