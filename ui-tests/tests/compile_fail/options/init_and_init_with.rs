use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(init = Vec::new(), init_with)]
    todos: Vec<String>,
}

fn main() {}
