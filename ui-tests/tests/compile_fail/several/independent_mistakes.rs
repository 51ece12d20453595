//! Independent mistakes are all reported in one build.

use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    log: std::sync::Mutex<String>,
    #[session(inherit = cpy)]
    todos: Vec<String>,
    #[session]
    started: std::time::Instant,
    #[session]
    calls: u32,
}

#[session_scoped]
impl Tools {
    pub fn count(&self) -> usize {
        self.todos.len()
    }

    async fn call(&self, run: &Run) -> Result<(), Error> {
        self.calls += 1;
        Ok(())
    }

    async fn calls(&self, run: &Run) -> u32 {
        self.calls
    }
}

fn main() {}
