use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    slots: Option<[(u8, &'static std::sync::Mutex<u8>); 4]>,
}

fn main() {}
