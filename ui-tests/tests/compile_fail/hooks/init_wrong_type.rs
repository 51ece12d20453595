use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(init = 0)]
    todos: Vec<String>,
}

fn main() {}
