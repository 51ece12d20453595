use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    #[helper]
    fn count(&self) -> usize {
        self.todos.len()
    }

    async fn total(&self, run: &Run) -> Result<usize, Error> {
        Ok(Some(self).map_or(0, Self::count))
    }
}

fn main() {}
