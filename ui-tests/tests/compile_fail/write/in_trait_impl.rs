use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    calls: u32,
}

trait Call {
    async fn call(&self, run: &Run) -> Result<(), Error>;
}

#[session_scoped]
impl Call for Tools {
    async fn call(&self, run: &Run) -> Result<(), Error> {
        self.calls += 1;
        Ok(())
    }
}

fn main() {}
