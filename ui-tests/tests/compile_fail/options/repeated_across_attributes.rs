use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(inject)]
    #[session(inject)]
    todos: Vec<String>,
}

fn main() {}
