use std::ops::Deref;

use arrayvec::ArrayString;

/// An id that is stored in place if it is as short as a UUID with a prefix. That spares each look-up
/// a cache miss, and each session an allocation.
pub(crate) enum IdText {
    Short(ArrayString<40>),
    Long(Box<str>),
}

impl From<&str> for IdText {
    fn from(id: &str) -> Self {
        ArrayString::from(id).map_or_else(|_| Self::Long(id.into()), Self::Short)
    }
}

impl Deref for IdText {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Self::Short(id) => id,
            Self::Long(id) => id,
        }
    }
}
