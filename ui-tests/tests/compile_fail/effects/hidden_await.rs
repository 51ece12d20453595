use session_scoped::{Error, Run, SessionValue, session_scoped};

// The macro takes this name for that of tracing's, which cannot suspend.
macro_rules! info {
    () => {
        std::future::ready(()).await
    };
}

#[derive(Clone, Default, SessionValue)]
struct Profile(u32);

#[session_scoped]
struct Tools {
    #[user]
    profile: Profile,
}

#[session_scoped]
impl Tools {
    async fn ask(&mut self, run: &Run) -> Result<u32, Error> {
        info!();
        Ok(self.profile.0)
    }
}

fn main() {}
