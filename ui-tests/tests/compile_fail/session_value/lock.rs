use session_scoped::SessionValue;

#[derive(SessionValue)]
struct Plan {
    steps: std::sync::Mutex<Vec<String>>,
}

fn main() {}
