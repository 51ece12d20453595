use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    #[helper]
    fn tidy(&mut self) {
        self.todos.dedup();
    }
}

fn clean(tools: &Tools) {
    tools.tidy();
}

fn main() {}
