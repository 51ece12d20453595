use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(copy_with = Clone::clone)]
    todos: Vec<String>,
}

fn main() {}
