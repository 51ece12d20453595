use session_scoped::{Error, Run, session_scoped};

fn load(_run: &Run) -> Result<Vec<String>, Error> {
    Ok(Vec::new())
}

#[session_scoped]
struct Tools {
    #[session(init_with = load)]
    todos: Vec<String>,
}

fn main() {}
