use session_scoped::session_scoped;

fn halve(_todos: Vec<String>) {}

#[session_scoped]
struct Tools {
    #[session(trim = halve)]
    todos: Vec<String>,
}

fn main() {}
