use session_scoped::{Error, Run, session_scoped};

macro_rules! count {
    ($tools:expr) => {
        $tools.todos.len()
    };
}

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn count(&self, run: &Run) -> Result<usize, Error> {
        Ok(count!(self))
    }
}

fn main() {}
