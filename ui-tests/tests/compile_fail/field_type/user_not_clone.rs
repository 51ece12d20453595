use session_scoped::{SessionValue, session_scoped};

#[derive(Default, SessionValue)]
struct Plan;

#[session_scoped]
struct Tools {
    #[user]
    plan: Plan,
}

fn main() {}
