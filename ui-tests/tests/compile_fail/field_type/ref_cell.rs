use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    name: std::cell::RefCell<String>,
}

fn main() {}
