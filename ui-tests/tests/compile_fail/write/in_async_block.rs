use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    calls: u32,
}

#[session_scoped]
impl Tools {
    async fn call(&self, run: &Run) -> Result<(), Error> {
        async { self.calls += 1 }.await;
        Ok(())
    }
}

fn main() {}
