use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    calls: u32,
    log: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn call(&mut self, run: &Run) -> Result<(), Error> {
        self.log.clear();
        Ok(())
    }
}

fn main() {}
