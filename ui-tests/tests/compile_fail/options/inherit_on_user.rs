use session_scoped::session_scoped;

#[session_scoped]
struct Tools {
    #[user(inherit = copy)]
    todos: Vec<String>,
}

fn main() {}
