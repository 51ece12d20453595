use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session(inherit = share)]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn delegate(&mut self, run: &Run) -> Result<usize, Error> {
        let _child = run.child().await?;
        self.todos.clear();
        Ok(0)
    }
}

fn main() {}
