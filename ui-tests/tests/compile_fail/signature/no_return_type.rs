use session_scoped::{Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn add(&mut self, run: &Run, text: String) {
        self.todos.push(text);
    }
}

fn main() {}
