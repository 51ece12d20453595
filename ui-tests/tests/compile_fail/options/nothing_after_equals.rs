use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(max_bytes =)]
    todos: Vec<String>,
}

fn main() {}
