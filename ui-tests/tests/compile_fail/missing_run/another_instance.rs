use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn same(&self, run: &Run, other: &Self) -> Result<bool, Error> {
        Ok(self.todos.len() == other.todos.len())
    }
}

fn main() {}
