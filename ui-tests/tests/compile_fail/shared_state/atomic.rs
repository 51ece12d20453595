use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    calls: std::sync::atomic::AtomicU64,
}

fn main() {}
