use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn lend<'a>(&'a self, run: &Run, out: &mut Vec<&'a str>) -> Result<(), Error> {
        out.push(&self.todos[0]);
        Ok(())
    }
}

fn main() {}
