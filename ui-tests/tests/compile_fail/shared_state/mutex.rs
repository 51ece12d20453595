use session_scoped::session_scoped;

use std::sync::{Arc, Mutex};

#[session_scoped]
struct Tools {
    todos: Arc<Mutex<Vec<String>>>,
}

fn main() {}
