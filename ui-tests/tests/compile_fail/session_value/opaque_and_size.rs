use session_scoped::SessionValue;

#[derive(SessionValue)]
struct Job {
    #[session_value(opaque, size = size_of_val)]
    process: std::process::Child,
}

fn main() {}
