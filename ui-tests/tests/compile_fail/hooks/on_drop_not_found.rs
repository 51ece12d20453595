use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(on_drop = save)]
    todos: Vec<String>,
}

fn main() {}
