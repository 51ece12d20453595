use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    pub fn exists(&self, index: Option<usize>) -> bool {
        match index {
            Some(index) if index < self.todos.len() => true,
            _ => false,
        }
    }
}

fn main() {}
