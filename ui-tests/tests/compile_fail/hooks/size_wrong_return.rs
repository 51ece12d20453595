use session_scoped::session_scoped;

fn bytes(_todos: &[String]) -> bool {
    true
}

#[session_scoped]
struct Tools {
    #[session(size = bytes)]
    todos: Vec<String>,
}

fn main() {}
