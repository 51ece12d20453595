use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    #[tracing::instrument(skip_all, fields(count = self.todos.len()))]
    async fn clear(&mut self, run: &Run) -> Result<(), Error> {
        self.todos.clear();
        Ok(())
    }
}

fn main() {}
