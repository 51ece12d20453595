use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    #[helper]
    fn limit() -> usize {
        10
    }
}

fn main() {}
