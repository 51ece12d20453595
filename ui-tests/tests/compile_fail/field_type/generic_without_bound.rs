use session_scoped::{Error, Run, session_scoped};

#[session_scoped]
struct Stack<T> {
    #[session]
    items: Vec<T>,
}

#[session_scoped]
impl<T: Send + Sync + 'static> Stack<T> {
    async fn push(&mut self, run: &Run, item: T) -> Result<(), Error> {
        self.items.push(item);
        Ok(())
    }
}

fn main() {}
