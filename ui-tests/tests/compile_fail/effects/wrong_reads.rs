use session_scoped::{Error, Run, SessionValue, session_scoped};

#[derive(Clone, Default, SessionValue)]
struct Profile(u32);

impl Profile {
    fn promote(&mut self) {
        self.0 += 1;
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
    async fn ask(&mut self, run: &Run) -> Result<(), Error> {
        std::future::ready(()).await;
        self.profile.promote();
        Ok(())
    }
}

fn main() {}
