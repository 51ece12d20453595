struct Tools {
    #[session]
    todos: Vec<String>,
}

fn main() {}
