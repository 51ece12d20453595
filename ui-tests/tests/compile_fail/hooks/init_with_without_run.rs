use session_scoped::{Error, session_scoped};

async fn load() -> Result<Vec<String>, Error> {
    Ok(Vec::new())
}

#[session_scoped]
struct Tools {
    #[session(init_with = load)]
    todos: Vec<String>,
}

fn main() {}
