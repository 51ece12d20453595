use session_scoped::session_scoped;

#[session_scoped(crate = 1)]
struct Tools {
    #[session]
    todos: Vec<String>,
}

fn main() {}
