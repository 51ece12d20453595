use session_scoped::{Run, SessionValue};

#[derive(SessionValue)]
struct Job {
    #[session_value(opaque)]
    run: Option<Run>,
}

fn main() {}
