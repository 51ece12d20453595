use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session(inherit = copy)]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn delegate(&mut self, run: &Run) -> Result<usize, Error> {
        let _child = run.child().await?;
        Ok(self.todos.len())
    }
}

fn main() {}
