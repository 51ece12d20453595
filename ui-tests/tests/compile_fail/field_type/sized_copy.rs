use session_scoped::session_scoped;

use std::sync::{Arc, Mutex};

#[session_scoped]
struct Tools {
    #[session(inherit = copy, size = size_of_val)]
    log: Arc<Mutex<String>>,
}

fn main() {}
