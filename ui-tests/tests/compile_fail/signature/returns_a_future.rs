use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    fn count(&self, run: &Run) -> impl Future<Output = Result<usize, Error>> {
        async move { Ok(self.todos.len()) }
    }
}

fn main() {}
