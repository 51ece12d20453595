use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    #[helper]
    fn tidy(&mut self) {
        self.todos.dedup();
    }

    async fn first(&mut self, run: &Run) -> Result<String, Error> {
        let first = &self.todos[0];
        self.tidy();
        Ok(first.clone())
    }
}

fn main() {}
