use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    started: std::time::Instant,
}

fn main() {}
