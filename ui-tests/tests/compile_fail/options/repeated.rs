use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session(inject, inherit = copy, inherit = share)]
    todos: Vec<String>,
}

fn main() {}
