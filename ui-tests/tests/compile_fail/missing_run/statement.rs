use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    pub fn add(&mut self, text: String) {
        self.todos.push(text);
        self.todos.sort();
    }
}

fn caller(tools: &Tools) {
    tools.add(String::new());
}

fn main() {}
