use session_scoped::session_scoped;

use std::sync::{Arc, Mutex};

#[session_scoped]
struct Tools {
    #[session(opaque, inherit = copy)]
    log: Arc<Mutex<String>>,
}

fn main() {}
