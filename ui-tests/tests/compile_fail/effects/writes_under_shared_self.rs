use session_scoped::{Error, Run, SessionValue, session_scoped};

#[derive(Clone, Default, SessionValue)]
struct Profile(u32);

#[session_scoped]
struct Tools {
    #[user]
    profile: Profile,
}

#[session_scoped]
impl Tools {
    #[writes(profile)]
    async fn ask(&self, run: &Run) -> Result<u32, Error> {
        std::future::ready(()).await;
        Ok(self.profile.0)
    }
}

fn main() {}
