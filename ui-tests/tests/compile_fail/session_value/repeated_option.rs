use session_scoped::SessionValue;

#[derive(SessionValue)]
struct Job {
    #[session_value(opaque, opaque)]
    process: std::process::Child,
}

fn main() {}
