use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn finish(self, run: &Run) -> Result<usize, Error> {
        Ok(self.todos.len())
    }
}

fn main() {}
