//! An unused field, helper or handler is named as the user wrote it.

#![deny(dead_code)]

use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
#[derive(Default)]
struct Tools {
    #[session]
    todos: Vec<String>,
    #[session]
    notes: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn count(&self, run: &Run) -> Result<usize, Error> {
        Ok(self.todos.len())
    }

    async fn add(&mut self, run: &Run, text: String) -> Result<(), Error> {
        self.todos.push(text);
        Ok(())
    }

    #[helper]
    fn tidy(&mut self) {
        self.todos.dedup();
    }
}

fn main() {
    let _ = (Tools::default(), Tools::count);
}
