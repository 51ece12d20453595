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

    async fn clear(&mut self, run: &Run) -> Result<usize, Error> {
        self.todos.clear();
        tokio::select! {
            count = self.count(run) => count,
            () = run.stale() => Ok(0),
        }
    }
}

fn main() {}
