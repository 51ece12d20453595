use session_scoped::{Capability, session_scoped};

#[session_scoped]
struct Tools {
    #[session(opaque)]
    mail: Vec<Capability>,
}

fn main() {}
