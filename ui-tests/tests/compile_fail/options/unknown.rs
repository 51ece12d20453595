use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(ttl = 60)]
    todos: Vec<String>,
}

fn main() {}
