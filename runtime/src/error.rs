//! The library's one error type.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fmt, io};

pub(crate) type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Why a call was refused.
///
/// The message names the field or limit and what to do, in words that a model can act on. It
/// never holds a session id, a stored value or a secret.
#[derive(Clone)]
pub struct Error(Arc<Details>);

struct Details {
    kind: ErrorKind,
    message: Cow<'static, str>,
    cause: Option<BoxError>,
    reported: AtomicBool,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The session id is missing or unusable.
    NoSession,
    /// The user id is missing or unusable, or the call needs a user and the session has none.
    NoUser,
    /// No session was minted under this id, or it has ended.
    Unknown,
    /// The generation that the handle belongs to has ended.
    Stale,
    /// The session has no credential of this name.
    NoCredential,
    /// Only a root session may do this, and this is a child.
    NotRoot,
    /// Something else got there first.
    Conflict,
    /// A limit on sessions, depth or memory is reached and nothing can be evicted.
    Full,
    /// A value is past its own cap.
    TooLarge,
    /// Another call held the value or the turn for longer than `lock_timeout`, or waiting for the
    /// value would have deadlocked.
    Busy,
    /// An enclosing call holds the value, or has a snapshot of one that this call would change.
    Reentrant,
    /// A field's `init_with` failed.
    Init,
    /// A value could not be put into, or read back from, the form that it is needed in.
    Encoding,
    /// The registry was shut down.
    Closed,
    /// The store or the operating system failed.
    Backend,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        let message = message.into();
        Self(Arc::new(Details {
            kind,
            message,
            cause: None,
            reported: AtomicBool::new(false),
        }))
    }

    #[cold]
    pub(crate) fn caused(
        kind: ErrorKind,
        message: impl Into<Cow<'static, str>>,
        cause: impl Into<BoxError>,
    ) -> Self {
        let (message, cause) = (message.into(), Some(cause.into()));
        Self(Arc::new(Details {
            kind,
            message,
            cause,
            reported: AtomicBool::new(false),
        }))
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The error behind this one, such as the one that an `init_with` returned.
    ///
    /// Its text is already part of the message, since that is all a model gets to see.
    pub fn get_ref(&self) -> Option<&(dyn std::error::Error + Send + Sync + 'static)> {
        self.0.cause.as_deref()
    }

    /// True only the first time, so that an error which is passed on is counted once.
    pub(crate) fn is_first_report(&self) -> bool {
        !self.0.reported.swap(true, Relaxed)
    }

    /// The library's own words. Unlike the cause, they are safe to log.
    pub(crate) fn own_message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        match &self.0.cause {
            Some(cause) => write!(f, ": {cause}"),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.get_ref()?.source()
    }
}

impl From<Error> for String {
    fn from(error: Error) -> Self {
        error.to_string()
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::NoSession | ErrorKind::NoUser => io::ErrorKind::InvalidInput,
            ErrorKind::Unknown => io::ErrorKind::NotFound,
            ErrorKind::NoCredential | ErrorKind::NotRoot => io::ErrorKind::PermissionDenied,
            ErrorKind::Full | ErrorKind::TooLarge => io::ErrorKind::QuotaExceeded,
            ErrorKind::Busy => io::ErrorKind::TimedOut,
            ErrorKind::Reentrant => io::ErrorKind::Deadlock,
            ErrorKind::Encoding => io::ErrorKind::InvalidData,
            _ => io::ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}
