use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(max_bytes = "1 MiB")]
    todos: Vec<String>,
}

fn main() {}
