use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

trait Count {
    fn count(&self, run: &Run) -> Result<usize, Error>;
}

#[session_scoped]
impl Count for Tools {
    fn count(&self, run: &Run) -> Result<usize, Error> {
        Ok(self.todos.len())
    }
}

fn main() {}
