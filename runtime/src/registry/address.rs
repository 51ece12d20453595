//! The map's key. Its parts stay apart, so no two pairs of user and id can collide.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use foldhash::SharedSeed;
pub(super) use foldhash::quality::SeedableRandomState as KeyedHasher;

use super::{Life, random};

/// Ids come from clients, so both of the hasher's seeds come from the operating system.
#[expect(
    clippy::cast_possible_truncation,
    reason = "any 64 random bits will do"
)]
pub(super) fn keyed_hasher() -> KeyedHasher {
    static SHARED: LazyLock<SharedSeed> = LazyLock::new(|| SharedSeed::from_u64(random() as u64));
    KeyedHasher::with_seed(random() as u64, &SHARED)
}

/// Who chose an id. The same text in two namespaces names two sessions.
///
/// A store keeps these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(crate) enum Namespace {
    /// The host, through `open` or `run`.
    Host = 0,
    /// The library, through `create`.
    Minted = 1,
    /// Not a session: the id is a user's.
    User = 2,
    /// The one session that holds a store's global memory.
    #[cfg(feature = "valkey")]
    Global = 3,
    /// An MCP server, for one connection.
    #[cfg(feature = "mcp")]
    Connection = 4,
    /// This and the rest: an MCP host, through its conversation key.
    #[cfg(feature = "mcp")]
    ChatGpt = 5,
    #[cfg(feature = "mcp")]
    VsCode = 6,
    #[cfg(feature = "mcp")]
    Goose = 7,
    #[cfg(feature = "mcp")]
    Codex = 8,
    #[cfg(feature = "mcp")]
    OtherHost = 9,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Address<'a> {
    pub namespace: Namespace,
    pub user: Option<&'a str>,
    pub id: &'a str,
}

impl Hash for Address<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Few enough sessions share an id across namespaces to leave that to `Eq`.
        if let Some(user) = self.user {
            user.hash(state);
        }
        state.write(self.id.as_bytes());
    }
}

/// A life, compared by its address.
pub(super) struct Addressed(pub Arc<Life>);

impl Hash for Addressed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.address().hash(state);
    }
}

impl PartialEq for Addressed {
    fn eq(&self, other: &Self) -> bool {
        self.0.address() == other.0.address()
    }
}

impl Eq for Addressed {}

impl scc::Equivalent<Addressed> for Address<'_> {
    #[inline]
    fn equivalent(&self, key: &Addressed) -> bool {
        *self == key.0.address()
    }
}
