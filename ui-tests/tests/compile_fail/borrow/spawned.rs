use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn log(&self, run: &Run) -> Result<(), Error> {
        tokio::spawn(async move { println!("{:?}", self.todos) });
        Ok(())
    }
}

fn main() {}
