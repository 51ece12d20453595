use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

mod tests {
    use super::*;

    #[session_scoped]
    struct Tools {
        #[session]
        todos: Vec<String>,
    }

    #[session_scoped]
    impl Tools {}
}

fn main() {}
