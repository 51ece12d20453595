use session_scoped::{SessionValue, session_scoped};

#[derive(Default, SessionValue)]
struct Plan;

#[session_scoped]
struct Tools {
    #[session(inherit = copy)]
    plan: Plan,
}

fn main() {}
