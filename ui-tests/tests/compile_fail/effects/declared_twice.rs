use session_scoped::{Error, Run, SessionValue, session_scoped};

#[derive(Clone, Default, SessionValue)]
struct Profile(u32);

impl Profile {
    fn level(&self) -> u32 {
        self.0
    }
}

#[session_scoped]
struct Tools {
    #[user]
    profile: Profile,
}

#[session_scoped]
impl Tools {
    #[reads(profile)]
    #[writes(profile)]
    async fn ask(&mut self, run: &Run) -> Result<u32, Error> {
        std::future::ready(()).await;
        Ok(self.profile.level())
    }
}

fn main() {}
