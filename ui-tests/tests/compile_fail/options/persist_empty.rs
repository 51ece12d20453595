use session_scoped::session_scoped;

#[session_scoped(persist = "")]
struct Tools {
    #[session]
    todos: Vec<String>,
}

fn main() {}
