use session_scoped::session_scoped;

#[session_scoped]
enum Tools {
    Idle,
    Busy {
        #[session]
        todos: Vec<String>,
    },
}

#[session_scoped]
impl Tools {
    fn idle() -> Self {
        Self::Idle
    }
}

fn main() {}
