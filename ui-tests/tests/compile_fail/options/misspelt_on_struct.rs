use session_scoped::session_scoped;

#[session_scoped(presist = "tools")]
struct Tools {
    #[session]
    todos: Vec<String>,
}

fn main() {}
