use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    #[user]
    todos: Vec<String>,
}

fn main() {}
