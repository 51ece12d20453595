use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn call(&self, run: &Run) -> Result<(), Error> {
        self.todos.clear();
        Ok(())
    }
}

fn main() {}
