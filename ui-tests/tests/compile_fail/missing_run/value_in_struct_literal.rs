use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

fn new() -> Tools {
    Tools {
        todos: Vec::<String>::new(),
    }
}

fn main() {}
