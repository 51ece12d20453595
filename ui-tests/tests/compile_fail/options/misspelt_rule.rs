use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(inherit = shared)]
    todos: Vec<String>,
}

fn main() {}
