use session_scoped::session_scoped;

fn save(_todos: Vec<String>) {}

#[session_scoped]
struct Tools {
    #[session(on_drop = save)]
    todos: Vec<String>,
}

fn main() {}
