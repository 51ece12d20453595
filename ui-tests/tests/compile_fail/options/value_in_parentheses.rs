use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(inherit(copy))]
    todos: Vec<String>,
}

fn main() {}
