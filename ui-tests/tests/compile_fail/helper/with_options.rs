use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    #[helper(todos)]
    fn tidy(&mut self) {
        self.todos.dedup();
    }
}

fn main() {}
