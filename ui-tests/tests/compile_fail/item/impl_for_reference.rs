use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

trait Named {}

#[session_scoped]
impl Named for &Tools {}

fn main() {}
