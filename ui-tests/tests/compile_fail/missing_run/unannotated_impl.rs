use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

impl Tools {
    async fn add(&mut self, _run: &Run, text: String) -> Result<(), Error> {
        self.todos.push(text);
        Ok(())
    }
}

fn main() {}
