use session_scoped::{Error, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    pub async fn todos(&self) -> Result<Vec<String>, Error> {
        Ok(self.todos.clone())
    }
}

fn main() {}
