use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(inherit = true)]
    todos: Vec<String>,
}

fn main() {}
