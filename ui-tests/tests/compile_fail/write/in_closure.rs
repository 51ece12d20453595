use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    calls: u32,
}

#[session_scoped]
impl Tools {
    async fn call(&self, run: &Run) -> Result<(), Error> {
        (0..3).for_each(|step| self.calls += step);
        Ok(())
    }
}

fn main() {}
