use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(inject = true)]
    todos: Vec<String>,
}

fn main() {}
