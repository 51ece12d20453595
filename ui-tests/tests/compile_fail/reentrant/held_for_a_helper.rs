use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    #[helper]
    fn tidy(&mut self) {
        self.todos.dedup();
    }

    async fn count(&self, run: &Run) -> Result<usize, Error> {
        Ok(self.todos.len())
    }

    async fn clean(&mut self, run: &Run) -> Result<usize, Error> {
        self.tidy();
        self.count(run).await
    }
}

fn main() {}
