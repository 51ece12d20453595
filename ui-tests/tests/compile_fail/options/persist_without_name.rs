use session_scoped::session_scoped;

#[session_scoped(persist)]
struct Tools {
    #[session(local)]
    todos: Vec<String>,
}

fn main() {}
