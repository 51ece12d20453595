use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    #[shared]
    todos: Vec<String>,
}

fn main() {}
