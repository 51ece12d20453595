use session_scoped::SessionValue;

#[derive(SessionValue)]
struct Job {
    #[session_value(opaque = true)]
    process: std::process::Child,
    #[session_value(size = 4)]
    input: std::process::ChildStdin,
    #[session_value]
    output: std::process::ChildStdout,
}

fn main() {}
