use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn all(&self, run: &Run) -> Result<impl Iterator<Item = &String>, Error> {
        Ok(self.todos.iter())
    }
}

fn main() {}
