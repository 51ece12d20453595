use session_scoped::session_scoped;

use std::cell::RefCell;
use std::sync::OnceLock;

#[session_scoped]
struct Tools {
    last: RefCell<String>,
    first: OnceLock<String>,
}

fn main() {}
