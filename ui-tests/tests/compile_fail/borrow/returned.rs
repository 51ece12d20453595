use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn first(&self, run: &Run) -> Result<&str, Error> {
        Ok(&self.todos[0])
    }
}

fn main() {}
