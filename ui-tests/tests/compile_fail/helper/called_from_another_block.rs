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
}

#[session_scoped]
impl Tools {
    async fn clean(&mut self, run: &Run) -> Result<(), Error> {
        self.tidy();
        Ok(())
    }
}

fn main() {}
