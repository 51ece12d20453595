use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    fn count(&self) -> usize {
        self.todos.len()
    }
}

fn main() {}
