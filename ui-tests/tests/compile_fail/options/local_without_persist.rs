use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(local)]
    todos: Vec<String>,
}

fn main() {}
