use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    pub fn known(&self, texts: &[String]) -> bool {
        texts.iter().all(|text| self.todos.contains(text))
    }
}

fn main() {}
