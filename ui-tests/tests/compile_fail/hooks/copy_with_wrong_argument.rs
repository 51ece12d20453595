use session_scoped::session_scoped;

fn lines(text: &str) -> Vec<String> {
    text.lines().map(String::from).collect()
}

#[session_scoped]
struct Tools {
    #[session(inherit = copy, copy_with = lines)]
    todos: Vec<String>,
}

fn main() {}
