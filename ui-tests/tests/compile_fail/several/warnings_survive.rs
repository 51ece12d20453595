//! The macro hides no warning about the user's own code.

#![deny(unused)]

use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn count(&self, run: &Run, limit: usize) -> Result<usize, Error> {
        Ok(self.todos.len())
    }
}

fn main() {
    let _ = Tools::count;
}
