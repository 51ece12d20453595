//! What counts as an id, and how one is minted.

use std::borrow::Cow;
use std::sync::Arc;

use crate::{Error, ErrorKind};

/// The longest id, in bytes.
pub(crate) const MAX_LEN: usize = 256;

/// Starts every minted id, and no other.
pub(crate) const MINTED_PREFIX: &str = "ssid_";

/// A session id or user id: a `&str`, `String`, `&String`, `u64` or `Option<&str>`.
///
/// Ids are compared exactly, never trimmed or folded; a number stands for its decimal text.
/// Whatever looks like a missing id is refused, since every caller who lost theirs would share it:
///
/// - `None`, or an empty string;
/// - leading or trailing white space, or a control character;
/// - more than 256 bytes;
/// - only zeros and dashes, such as `0` and the nil UUID;
/// - `null`, `nil`, `none` or `undefined`, in any case;
/// - an unexpanded `${…}` or `{{…}}`;
/// - whatever the host adds with [`Builder::refuse_id`](crate::Builder::refuse_id).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a session id or user id",
    note = "pass a `&str`, `String`, `&String`, `u64` or `Option<&str>`"
)]
pub trait IntoId: Send + Sync + sealed::Text {}

impl<T: Send + Sync + sealed::Text> IntoId for T {}

mod sealed {
    pub trait Text {
        fn id_text(&self) -> Option<super::Cow<'_, str>>;
    }

    pub trait Rule {
        fn into_predicate(self) -> super::Predicate;
    }
}

macro_rules! text_ids {
    ($($text:ty),*) => {$(
        impl sealed::Text for $text {
            #[inline]
            fn id_text(&self) -> Option<Cow<'_, str>> {
                Some(Cow::Borrowed(self))
            }
        }
    )*};
}

text_ids!(&str, String, &String);

impl sealed::Text for u64 {
    fn id_text(&self) -> Option<Cow<'_, str>> {
        Some(Cow::Owned(self.to_string()))
    }
}

impl sealed::Text for Option<&str> {
    #[inline]
    fn id_text(&self) -> Option<Cow<'_, str>> {
        self.map(Cow::Borrowed)
    }
}

pub(crate) type Predicate = Arc<dyn Fn(&str) -> bool + Send + Sync>;

/// What [`Builder::refuse_id`](crate::Builder::refuse_id) takes: one exact id, or a
/// `Fn(&str) -> bool` that is true for the ids to refuse.
pub trait IdRule: sealed::Rule {}

impl<T: sealed::Rule> IdRule for T {}

impl sealed::Rule for String {
    fn into_predicate(self) -> Predicate {
        Arc::new(move |id| id == self)
    }
}

impl sealed::Rule for &str {
    fn into_predicate(self) -> Predicate {
        self.to_owned().into_predicate()
    }
}

impl<F: Fn(&str) -> bool + Send + Sync + 'static> sealed::Rule for F {
    fn into_predicate(self) -> Predicate {
        Arc::new(self)
    }
}

/// Whose id is being checked.
#[derive(Clone, Copy)]
pub(crate) enum Subject {
    Session,
    User,
}

/// Returns `id` if it is usable. The error never repeats it.
pub(crate) fn check<'a>(
    id: Option<&'a str>,
    subject: Subject,
    host_rules: &[Predicate],
) -> Result<&'a str, Error> {
    let flaw = match id {
        None => "is missing",
        Some(id) => match flaw(id) {
            Some(flaw) => flaw,
            None if host_rules.iter().any(|refuses| refuses(id)) => "is refused by this host",
            None => return Ok(id),
        },
    };
    Err(match subject {
        Subject::Session => Error::new(
            ErrorKind::NoSession,
            format!("the session id {flaw}; pass the id of this conversation, exactly as given"),
        ),
        Subject::User => Error::new(
            ErrorKind::NoUser,
            format!("the user id {flaw}; pass the id of the signed-in user, exactly as given"),
        ),
    })
}

fn flaw(id: &str) -> Option<&'static str> {
    let encloses = |open, close| {
        id.split_once(open)
            .is_some_and(|(_, rest)| rest.contains(close))
    };
    let is_placeholder = |word| id.eq_ignore_ascii_case(word);
    Some(if id.is_empty() {
        "is empty"
    } else if id.len() > MAX_LEN {
        "is longer than 256 bytes"
    } else if id.trim().len() != id.len() {
        "starts or ends with white space"
    } else if has_control(id) {
        "contains a control character"
    } else if id.bytes().all(|byte| matches!(byte, b'0' | b'-')) {
        "is only zeros and dashes"
    } else if ["null", "nil", "none", "undefined"]
        .into_iter()
        .any(is_placeholder)
    {
        "is a word for a missing value"
    } else if id.contains('{') && (encloses("${", "}") || encloses("{{", "}}")) {
        "contains an unexpanded template"
    } else {
        return None;
    })
}

fn has_control(id: &str) -> bool {
    // With no early exit, the common case is checked many bytes at a time.
    let is_printable_ascii = id
        .bytes()
        .fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    !is_printable_ascii && id.chars().any(char::is_control)
}

/// A new id that nobody can guess.
pub(crate) fn mint() -> Result<String, Error> {
    Ok(format!("{MINTED_PREFIX}{:032x}", random()?))
}

/// 128 bits from the operating system.
pub(crate) fn random() -> Result<u128, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| {
        let message = "the operating system gave no random bytes";
        Error::caused(ErrorKind::Backend, message, cause.to_string())
    })?;
    Ok(u128::from_le_bytes(bytes))
}
