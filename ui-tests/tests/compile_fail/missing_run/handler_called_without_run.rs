use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn add(&mut self, run: &Run, text: String) -> Result<(), Error> {
        self.todos.push(text);
        Ok(())
    }
}

async fn caller(tools: &Tools) -> Result<(), Error> {
    tools.add("ship it".to_owned()).await
}

fn main() {}
