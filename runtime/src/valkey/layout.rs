//! Where things are in the store. All of this is part of the stored format.

use std::fmt::{self, Write};
use std::sync::Arc;

use crate::registry::{Address, Namespace};
use crate::sync::{Instant, Mutex};
use crate::{Error, id};

pub(super) const FORMAT: &str = "1";

/// An account lives in one shard, and a shard in one hash slot. So a script can keep the shard's
/// timers and totals in step with the sessions, and no id ever becomes part of a key's name.
pub(super) const SHARDS: usize = 64;

const KEYS: [&str; 5] = ["data", "index", "idle", "children", "jobs"];

pub(super) struct Layout {
    pub format_key: String,
    pub channel: String,
    pub shard_keys: [[String; KEYS.len()]; SHARDS],
}

impl Layout {
    pub fn new(prefix: &str) -> Self {
        let keys = |shard| KEYS.map(|key| format!("{prefix}:{{{shard}}}:{key}"));
        Self {
            format_key: format!("{prefix}:format"),
            channel: format!("{prefix}:ended"),
            shard_keys: std::array::from_fn(keys),
        }
    }

    pub fn data_key(&self, shard: usize) -> &str {
        &self.shard_keys[shard][0]
    }
}

/// Names a generation. Random, since a counter would repeat after a restart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Token(pub u128);

impl Token {
    pub(super) fn new() -> Result<Self, Error> {
        id::random().map(Self)
    }

    /// The name of the record that exists while the generation is live.
    pub(super) fn record(self) -> String {
        format!("g|{self}")
    }

    pub(super) fn parse(text: impl AsRef<[u8]>) -> Option<Self> {
        u128::from_str_radix(str::from_utf8(text.as_ref()).ok()?, 16)
            .ok()
            .map(Self)
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// A user, or an anonymous root's tree.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Account {
    pub name: String,
    pub shard: usize,
}

impl Account {
    pub fn named(name: String) -> Self {
        // FNV-1a, because the choice must never change. It hardly mixes the last byte, and
        // consecutive ids differ only there, so one more multiplication follows.
        let hash = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        });
        Self {
            name,
            shard: (hash.wrapping_mul(0x9e37_79b1) >> (32 - SHARDS.ilog2())) as usize,
        }
    }

    pub fn of_user(id: &str) -> Self {
        Self::named(hex(id))
    }
}

/// A session's names in the store.
pub(super) struct Place {
    pub account: Account,
    /// `user.namespace.id`, the ids in hex so that they cannot contain a separator.
    pub address: String,
    /// When a call on this replica last restarted the session's idle time in the store.
    pub touched: Mutex<Option<Instant>>,
    /// Held while asking for a turn, so that this replica's requests reach the store in order.
    pub joining: tokio::sync::Mutex<()>,
}

impl Place {
    pub fn new(account: Account, address: String) -> Self {
        Self {
            account,
            address,
            touched: Mutex::new(None),
            joining: tokio::sync::Mutex::new(()),
        }
    }

    pub fn of(
        Address {
            namespace,
            user,
            id,
        }: Address<'_>,
    ) -> Self {
        let address = format!(
            "{}.{}.{}",
            hex(user.unwrap_or_default()),
            namespace as u8,
            hex(id)
        );
        let account = user.map_or_else(|| Account::named(address.clone()), Account::of_user);
        Self::new(account, address)
    }
}

/// The parts of a stored address: the user, whether `get` can find the session, and its id.
pub(super) fn parse_address(address: &str) -> Option<(Option<String>, bool, String)> {
    let (user, rest) = address.split_once('.')?;
    let (namespace, id) = rest.split_once('.')?;
    let is_public =
        [Namespace::Host as u8, Namespace::Minted as u8].contains(&namespace.parse().ok()?);
    Some((
        Some(unhex(user)?).filter(|user| !user.is_empty()),
        is_public,
        unhex(id)?,
    ))
}

fn hex(text: &str) -> String {
    text.bytes()
        .fold(String::with_capacity(text.len() * 2), |mut hex, byte| {
            _ = write!(hex, "{byte:02x}");
            hex
        })
}

pub(super) fn unhex(hex: &str) -> Option<String> {
    let byte = |at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    String::from_utf8((0..hex.len()).step_by(2).map(byte).collect::<Option<_>>()?).ok()
}

/// Ties a mirror to its generation in the store.
#[derive(Clone)]
pub(crate) struct Link {
    pub token: Token,
    /// The session's first generation. A reopened id has another.
    pub life: Token,
    /// The generation that the credentials date from. `clear` keeps it.
    pub epoch: Token,
    pub(super) place: Arc<Place>,
}

impl Link {
    /// For a child or a user of the same session.
    pub(crate) fn beside(&self, token: Token) -> Self {
        Self {
            token,
            ..self.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::Account;

    #[test]
    fn consecutive_ids_spread_over_the_shards() {
        let shard = |n| Account::of_user(&format!("user-{n}")).shard;
        assert!((0..10).map(shard).collect::<HashSet<_>>().len() >= 8);
        assert_eq!((0..1000).map(shard).collect::<HashSet<_>>().len(), 64);
    }
}
