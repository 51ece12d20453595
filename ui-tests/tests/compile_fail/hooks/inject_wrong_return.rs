use session_scoped::session_scoped;

fn count(todos: &[String]) -> usize {
    todos.len()
}

#[session_scoped]
struct Tools {
    #[session(inject = count)]
    todos: Vec<String>,
}

fn main() {}
