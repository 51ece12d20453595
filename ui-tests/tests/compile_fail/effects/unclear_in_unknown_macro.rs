use session_scoped::{Error, Run, SessionValue, session_scoped};

macro_rules! level {
    ($profile:expr) => {
        $profile.0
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
        Ok(level!(self.profile))
    }
}

fn main() {}
