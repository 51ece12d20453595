//! The atomic steps, and what they answer.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use redis::{Cmd, ErrorKind::Server, ServerErrorKind::NoScript, ToRedisArgs, Value};

use super::Replica;
use super::nodes::Nodes;
use super::totals::ShardTotals;
use crate::cleanup::Cleanup;
use crate::{Error, ErrorKind};

pub(super) struct Script {
    source: &'static str,
    hash: LazyLock<String>,
    /// How many of the shard's keys it takes.
    keys: usize,
    /// Whether it includes `trees.lua`, and so takes that file's two arguments first.
    ends_generations: bool,
}

/// The server refuses a script that `grows` while it is past `maxmemory`. The others must run then,
/// or nothing could be read, finished or freed.
macro_rules! header {
    (grows) => {
        "#!lua\n"
    };
    (always) => {
        "#!lua flags=allow-oom\n"
    };
}

macro_rules! scripts {
    ($($name:ident($when:ident, $keys:literal, $ends:literal) = $($file:literal)+;)*) => {$(
        pub(super) static $name: Script = {
            const SOURCE: &str = concat!(
                header!($when),
                include_str!("scripts/base.lua"),
                $(include_str!(concat!("scripts/", $file, ".lua"))),+
            );
            let hash = || redis::Script::new(SOURCE).get_hash().to_owned();
            Script { source: SOURCE, hash: LazyLock::new(hash), keys: $keys, ends_generations: $ends }
        };
    )*};
}

scripts! {
    ACQUIRE(always, 2, false) = "acquire";
    ACQUIRE_TO_GROW(grows, 2, false) = "acquire";
    OVERWRITE(always, 1, false) = "commit" "overwrite";
    CHANGE(always, 5, false) = "common" "commit" "change";
    TOUCH(always, 3, false) = "common" "touch";
    RENEW(always, 1, false) = "common" "renew";
    SPARE(always, 5, false) = "common" "spare";
    FIND(always, 5, true) = "common" "trees" "open";
    OPEN(grows, 5, true) = "common" "trees" "open";
    BUMP(always, 5, true) = "common" "trees" "bump";
    FORK(grows, 5, true) = "common" "trees" "fork";
    FINISH(always, 5, true) = "common" "trees" "finish";
    TURN(always, 5, true) = "common" "trees" "turn";
    LIST(always, 5, true) = "common" "trees" "list";
    BEAT(always, 5, true) = "common" "trees" "beat";
    REAP(always, 5, true) = "common" "trees" "reap";
    EVICT(always, 5, true) = "common" "trees" "evict";
    CLAIM(always, 5, true) = "common" "trees" "claim";
    SETTLE(always, 5, true) = "common" "trees" "settle";
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Ok,
    /// There is more to do than one step may take.
    More,
    Absent,
    Stale,
    Busy,
    Conflict,
    /// A repeated commit whose first try left no receipt that can still be found.
    Unknown,
    Full,
    AccountFull,
    AccountBytes,
}

pub(super) struct Reply {
    pub status: Status,
    pub items: Vec<Option<Vec<u8>>>,
    /// The number of the shard's last hook job, if any is unfinished.
    pub last_job: Option<u64>,
    /// The `local` hooks of the mirrors that this step ended.
    pub cleanups: Vec<Cleanup>,
}

impl Reply {
    fn ok(items: Vec<Option<Vec<u8>>>) -> Self {
        Self {
            status: Status::Ok,
            items,
            last_job: None,
            cleanups: Vec::new(),
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items
            .iter()
            .flatten()
            .filter_map(|item| str::from_utf8(item).ok())
    }
}

impl Replica<'_> {
    pub(super) async fn run(
        self,
        script: &Script,
        shard: usize,
        args: impl ToRedisArgs + Sync,
    ) -> Result<Reply, Error> {
        self.run_with(script, shard, |command, _| _ = command.arg(&args))
            .await
    }

    /// `add_args` is also told whether an earlier try may have gone through.
    pub(super) async fn run_with(
        self,
        script: &Script,
        shard: usize,
        add_args: impl Fn(&mut Cmd, bool) + Sync,
    ) -> Result<Reply, Error> {
        self.resume_upkeep();
        let keys = &self.layout.shard_keys[shard][..script.keys];
        let command = |verb, script_name, is_repeat| {
            let mut command = Cmd::with_capacity(24, 512);
            command.arg(verb).arg(script_name).arg(keys.len()).arg(keys);
            if script.ends_generations {
                command.arg(&self.layout.channel).arg(&self.id);
            }
            add_args(&mut command, is_repeat);
            command
        };
        let command = &command;
        let step = |nodes: Arc<Nodes>, is_repeat| async move {
            match nodes
                .send(&command("EVALSHA", script.hash.as_str(), is_repeat))
                .await
            {
                // Unlike `SCRIPT LOAD`, this does not need every node of a cluster to be up.
                Err(error) if error.kind() == Server(NoScript) => {
                    nodes.send(&command("EVAL", script.source, is_repeat)).await
                }
                outcome => outcome,
            }
        };
        self.read_reply(shard, self.connection.bounded(step).await?)
            .ok_or_else(malformed)
    }

    fn read_reply(self, shard: usize, reply: Value) -> Option<Reply> {
        // A list costs the server as much as a command, so the usual answers are not in one.
        let mut parts = match reply {
            Value::Nil => return Some(Reply::ok(Vec::new())),
            Value::BulkString(item) => return Some(Reply::ok(vec![Some(item)])),
            Value::Int(bytes) => {
                self.totals.update_bytes(shard, bytes.try_into().ok()?);
                return Some(Reply::ok(Vec::new()));
            }
            list => list.into_sequence().ok()?.into_iter(),
        };
        let status = match bytes(parts.next()?)?.as_slice() {
            b"ok" => Status::Ok,
            b"more" => Status::More,
            b"absent" => Status::Absent,
            b"stale" => Status::Stale,
            b"busy" => Status::Busy,
            b"conflict" => Status::Conflict,
            b"unknown" => Status::Unknown,
            b"full" => Status::Full,
            b"account_full" => Status::AccountFull,
            b"account_bytes" => Status::AccountBytes,
            _ => return None,
        };
        let mut list = || {
            parts
                .next()
                .and_then(|part| part.into_sequence().ok())
                .unwrap_or_default()
        };
        let items = list().into_iter().map(bytes).collect();
        let totals = ShardTotals::parse(list());
        if let Some(totals) = totals {
            self.totals.update(shard, totals);
        }
        let news = list()
            .into_iter()
            .filter_map(|news| String::from_utf8(bytes(news)?).ok());
        let cleanups = news.filter_map(|news| self.hear(&news)).collect();
        Some(Reply {
            status,
            items,
            last_job: totals.and_then(ShardTotals::last_job),
            cleanups,
        })
    }
}

pub(super) fn bytes(value: Value) -> Option<Vec<u8>> {
    if let Value::BulkString(bytes) = value {
        Some(bytes)
    } else {
        None
    }
}

pub(super) fn malformed() -> Error {
    Error::new(
        ErrorKind::Backend,
        "the session store gave an answer that makes no sense",
    )
}

/// Lua's numbers are doubles, and the scripts add this to the time. 300 years is as good as for ever.
pub(super) fn millis(duration: Duration) -> u64 {
    const FOR_EVER: u64 = 10_000_000_000_000;
    u64::try_from(duration.as_micros().div_ceil(1000))
        .map_or(FOR_EVER, |millis| millis.min(FOR_EVER))
}
