use session_scoped::session_scoped;

#[session_scoped(persist = tools)]
struct Tools {
    #[session]
    todos: Vec<String>,
}

fn main() {}
