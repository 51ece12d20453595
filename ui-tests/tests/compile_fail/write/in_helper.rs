use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    #[helper]
    fn empty(&self) {
        self.todos = Vec::new();
    }
}

fn main() {}
