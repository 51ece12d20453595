use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn add_all(&self, run: &Run, texts: Vec<String>) -> Result<(), Error> {
        texts.into_iter().for_each(|text| self.todos.push(text));
        Ok(())
    }
}

fn main() {}
