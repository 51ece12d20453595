use session_scoped::{Error, Session, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    todos: Vec<String>,
}

#[session_scoped]
impl Tools {
    pub async fn logout(&mut self, session: &Session) -> Result<(), Error> {
        self.todos.clear();
        session.revoke().await?;
        Ok(())
    }
}

fn main() {}
