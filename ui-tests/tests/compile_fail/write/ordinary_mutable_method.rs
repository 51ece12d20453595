use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    calls: u32,
    log: Vec<String>,
}

#[session_scoped]
impl Tools {
    fn count(&mut self) {
        self.calls += 1;
    }

    async fn call(&mut self, run: &Run) -> Result<(), Error> {
        self.count();
        Ok(())
    }
}

fn main() {}
