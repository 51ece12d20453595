use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(opaque = true)]
    todos: Vec<String>,
}

fn main() {}
