use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(inject opaque)]
    todos: Vec<String>,
}

fn main() {}
