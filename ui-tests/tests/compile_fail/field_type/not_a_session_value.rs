use session_scoped::{Error, Run, session_scoped};

#[derive(Default)]
struct Plan;

#[session_scoped]
struct Tools {
    #[session]
    plan: Plan,
}

#[session_scoped]
impl Tools {
    async fn reset(&mut self, run: &Run) -> Result<(), Error> {
        self.plan = Plan;
        Ok(())
    }
}

fn main() {}
