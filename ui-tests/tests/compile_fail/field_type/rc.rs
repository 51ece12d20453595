use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Tools {
    #[session]
    name: std::rc::Rc<String>,
}

#[session_scoped]
impl Tools {
    async fn len(&self, run: &Run) -> Result<usize, Error> {
        Ok(self.name.len())
    }
}

fn main() {}
