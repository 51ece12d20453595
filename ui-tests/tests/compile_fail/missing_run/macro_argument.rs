use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    pub fn describe(&self) -> String {
        format!("{} to do", self.todos.len())
    }
}

fn main() {}
