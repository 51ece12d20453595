use session_scoped::SessionValue;

fn bytes(_process: std::process::Child) -> usize {
    0
}

#[derive(SessionValue)]
struct Job {
    #[session_value(size = bytes)]
    process: std::process::Child,
}

fn main() {}
