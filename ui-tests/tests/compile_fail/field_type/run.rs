use session_scoped::{Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    last: Option<Run>,
}

fn main() {}
