use session_scoped::SessionValue;

#[derive(SessionValue)]
struct Job {
    #[session_value(opake)]
    process: std::process::Child,
}

fn main() {}
