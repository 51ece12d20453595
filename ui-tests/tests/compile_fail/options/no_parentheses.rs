use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session = "copy"]
    todos: Vec<String>,
}

fn main() {}
