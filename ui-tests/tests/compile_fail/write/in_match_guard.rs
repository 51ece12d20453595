use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    async fn drain(&self, run: &Run, all: bool) -> Result<bool, Error> {
        Ok(match all {
            true if std::mem::take(&mut self.todos).is_empty() => false,
            all => all,
        })
    }
}

fn main() {}
