use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    todos: tokio::sync::RwLock<Vec<String>>,
}

fn main() {}
