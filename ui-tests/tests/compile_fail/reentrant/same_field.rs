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

    async fn add(&mut self, run: &Run, text: String) -> Result<usize, Error> {
        self.todos.push(text);
        self.count(run).await
    }
}

fn main() {}
