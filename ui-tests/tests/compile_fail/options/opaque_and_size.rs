use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(opaque, size = Vec::capacity)]
    todos: Vec<String>,
}

fn main() {}
