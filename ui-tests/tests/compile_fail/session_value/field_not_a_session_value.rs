use session_scoped::SessionValue;

#[derive(SessionValue)]
struct Job {
    process: std::process::Child,
}

fn main() {}
