use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(inherit)]
    todos: Vec<String>,
}

fn main() {}
