use session_scoped::SessionValue;

#[derive(SessionValue)]
#[session_value(opaque)]
struct Job {
    id: u32,
}

fn main() {}
