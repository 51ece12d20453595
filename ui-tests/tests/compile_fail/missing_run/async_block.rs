use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    pub fn count(&self) -> impl Future<Output = usize> {
        async move { self.todos.len() }
    }
}

fn main() {}
