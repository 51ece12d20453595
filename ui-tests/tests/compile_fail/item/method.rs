use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

impl Tools {
    #[session_scoped]
    pub async fn ping(&self, _run: &Run) -> Result<(), Error> {
        Ok(())
    }
}

fn main() {}
