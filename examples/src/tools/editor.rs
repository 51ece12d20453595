//! An editor: each session has its own text, with undo and redo.

use session_scoped::{Run, SessionValue, session_scoped};

/// When a session's history passes this many bytes, its oldest steps are forgotten.
pub const HISTORY_BYTES: usize = 64 * 1024;

/// Why an edit was refused. The text is then unchanged.
#[derive(Debug, thiserror::Error)]
pub enum EditError {
    /// `replace` needs exactly one match.
    #[error("the text to replace occurs {0} times; quote enough of it to match once")]
    Matches(usize),
    /// There is no step to undo or redo.
    #[error("there is nothing to {0}")]
    NoStep(&'static str),
    /// The session refused the call.
    #[error(transparent)]
    Session(#[from] session_scoped::Error),
}

/// Puts `new` in the place of the `length` bytes at `start`.
#[derive(SessionValue)]
struct Edit {
    start: usize,
    length: usize,
    new: String,
}

#[derive(Default, SessionValue)]
struct History {
    undo: Vec<Edit>,
    redo: Vec<Edit>,
}

/// Keeps the nearest steps of each kind that fit in a quarter of the cap.
fn forget_oldest(history: &mut History) {
    for steps in [&mut history.undo, &mut history.redo] {
        let mut bytes = 0;
        let too_old = steps.iter().rposition(|edit| {
            bytes += size_of::<Edit>() + edit.new.capacity();
            bytes > HISTORY_BYTES / 4
        });
        steps.drain(..too_old.map_or(0, |position| position + 1));
    }
}

/// Edits one text for each session.
#[session_scoped]
#[derive(Debug, Default)]
pub struct Editor {
    /// A sub-agent edits a draft of its own, and cannot undo its parent's steps.
    #[session(inherit = copy, inject = str::to_owned)]
    text: String,
    #[session(max_bytes = HISTORY_BYTES, trim = forget_oldest)]
    history: History,
}

#[session_scoped]
impl Editor {
    /// Makes `edit`, and gives the edit that reverses it.
    #[helper]
    fn apply(&mut self, Edit { start, length, new }: Edit) -> Edit {
        let old = self.text[start..start + length].to_owned();
        self.text.replace_range(start..start + length, &new);
        Edit {
            start,
            length: new.len(),
            new: old,
        }
    }

    #[helper]
    fn record(&mut self, start: usize, length: usize, new: &str) {
        let reverse = self.apply(Edit {
            start,
            length,
            new: new.to_owned(),
        });
        self.history.undo.push(reverse);
        self.history.redo.clear();
    }

    /// This session's text.
    ///
    /// # Errors
    ///
    /// If the session has ended.
    pub async fn text(&self, run: &Run) -> Result<String, EditError> {
        Ok(self.text.clone())
    }

    /// Adds to the end of the text.
    ///
    /// # Errors
    ///
    /// If the session has ended, or the text is past its size limit.
    pub async fn append(&mut self, run: &Run, text: &str) -> Result<(), EditError> {
        self.record(self.text.len(), 0, text);
        Ok(())
    }

    /// Replaces the one occurrence of `old`.
    ///
    /// # Errors
    ///
    /// If there is none, or more than one.
    pub async fn replace(&mut self, run: &Run, old: &str, new: &str) -> Result<(), EditError> {
        // Every position, because matches may overlap.
        let positions = self.text.char_indices().map(|(start, _)| start);
        let starts: Vec<_> = positions
            .filter(|&start| self.text[start..].starts_with(old))
            .collect();
        let [start] = starts[..] else {
            return Err(EditError::Matches(starts.len()));
        };
        self.record(start, old.len(), new);
        Ok(())
    }

    /// Takes back the last step.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub async fn undo(&mut self, run: &Run) -> Result<(), EditError> {
        let edit = self.history.undo.pop().ok_or(EditError::NoStep("undo"))?;
        let reverse = self.apply(edit);
        self.history.redo.push(reverse);
        Ok(())
    }

    /// Makes the last undone step again.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub async fn redo(&mut self, run: &Run) -> Result<(), EditError> {
        let edit = self.history.redo.pop().ok_or(EditError::NoStep("redo"))?;
        let reverse = self.apply(edit);
        self.history.undo.push(reverse);
        Ok(())
    }
}
