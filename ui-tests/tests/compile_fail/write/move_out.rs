use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn all(&mut self, run: &Run) -> Result<Vec<String>, Error> {
        Ok(self.todos)
    }
}

fn main() {}
