//! Impls in another file than their struct.

use session_scoped::{Error, Run, session_scoped};

use super::definition::Notes;

#[session_scoped]
impl Notes {
    pub(super) async fn add(&mut self, run: &Run, text: &str) -> Result<(), Error> {
        self.notes.push(text.to_owned());
        Ok(())
    }
}

#[session_scoped]
impl crate::layout::definition::Notes {
    pub(in crate::layout) async fn add_twice(
        &mut self,
        run: &Run,
        text: &str,
    ) -> Result<(), Error> {
        self.notes.extend([text.to_owned(), text.to_owned()]);
        Ok(())
    }
}
