use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session(inherit = copy)]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn delegate(&self, run: &Run) -> Result<(), Error> {
        run.child().await.map(drop)
    }

    async fn plan(&mut self, run: &Run) -> Result<(), Error> {
        self.todos.push("delegate".into());
        self.delegate(run).await
    }
}

fn main() {}
