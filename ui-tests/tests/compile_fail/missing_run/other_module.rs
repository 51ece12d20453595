use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

mod report {
    use session_scoped::session_scoped;

    #[session_scoped]
    impl crate::Tools {
        pub fn count(&self) -> usize {
            self.todos.len()
        }
    }
}

fn main() {}
