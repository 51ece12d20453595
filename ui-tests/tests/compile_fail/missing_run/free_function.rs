use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

fn count(tools: &Tools) -> usize {
    tools.todos.len()
}

fn main() {}
