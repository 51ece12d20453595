use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

trait Add {
    async fn add(&mut self, run: &Run, text: String) -> Result<(), Error>;
}

#[session_scoped]
impl Add for Tools {
    async fn add(&mut self, run: &Run, text: String) -> Result<(), Error> {
        self.todos.push(text);
        Ok(())
    }
}

fn main() {}
