//! Why a file operation was refused, in words that say what to do next.

use std::{fmt, io};

use super::MAX_BYTES;

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("this is no path; pass one that is relative to the root, such as \"notes/plan.md\"")]
    NoPath,
    #[error(
        "this is outside the root, or goes through a link with an absolute target; \
         pass a path that is relative to the root"
    )]
    Outside,
    #[error("this leads to a name that is not Unicode; ask the user to rename the file")]
    NameNotText,
    #[error("there is no such file; see `list_directory`")]
    NotFound,
    #[error("there is no such folder; for a file, leave out the last slash")]
    NoFolder,
    #[error("this is a folder; see `list_directory`")]
    Folder,
    #[error("this is a pipe, socket, device or broken link; only regular files can be used")]
    Special,
    #[error("the content is over the limit of {MAX_BYTES} bytes; use smaller files")]
    TooLarge,
    #[error(
        "line {0} has a NUL character, so this is binary data, or UTF-16 with no byte order mark; \
         only text can be used"
    )]
    Binary(usize),
    #[error("line {0} is not valid {1}; if this is text, it has to be saved as UTF-8 first")]
    Encoding(usize, &'static str),
    #[error("it exists, and this session has not read it; call `read_file` first")]
    Unread,
    #[error("it has changed since this session read it; call `read_file`, and redo your change")]
    Changed,
    #[error("another program is writing it; call `read_file`, and redo your change")]
    Locked,
    #[error("it is read-only; ask the user to change that, or write another file")]
    ReadOnly,
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NotFound,
            // `cap-std` refuses by itself, so its refusal has no error number.
            io::ErrorKind::PermissionDenied if error.raw_os_error().is_none() => Self::Outside,
            _ => Self::Io(error),
        }
    }
}

impl Problem {
    pub(super) fn at(self, path: &impl fmt::Display) -> FileError {
        FileError(format!("{path}: {self}"))
    }
}

/// A [`Problem`] with its path.
pub struct FileError(String);

impl From<FileError> for String {
    fn from(error: FileError) -> Self {
        error.0
    }
}
