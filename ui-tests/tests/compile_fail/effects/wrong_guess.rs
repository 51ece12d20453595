use session_scoped::{Error, Run, SessionValue, session_scoped};

#[derive(Clone, Default, SessionValue)]
struct Profile(u32);

impl Profile {
    fn get(&mut self) -> u32 {
        self.0 += 1;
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
    async fn ask(&mut self, run: &Run) -> Result<u32, Error> {
        std::future::ready(()).await;
        Ok(self.profile.get())
    }
}

fn main() {}
