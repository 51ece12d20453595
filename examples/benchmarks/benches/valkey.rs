//! Calls on a shared store, beside the lock, get, set and unlock that one would write by hand.
//!
//! It starts its own `valkey-server` or `redis-server` on loopback. Both sides use one multiplexed
//! connection of the same client, and the same encoding.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../../runtime/tests/valkey/proxy.rs"]
mod proxy;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../../runtime/tests/valkey/server.rs"]
mod server;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use redis::aio::MultiplexedConnection;
use redis::io::tcp::TcpSettings;
use redis::{IntoConnectionInfo, Script};
use session_scoped::{Error, Run, Sessions, session_scoped};
use session_scoped_benchmarks::{Target, ids, is_selected, medians, print_header, print_row};
use tokio::runtime::Runtime;

const ROUND: Duration = Duration::from_millis(300);
const NOTE: &str = "read the file, then change one line";
const SMALL: usize = 10;
const LARGE: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
enum Call {
    Read,
    Write,
    WriteById,
    /// Through a TCP relay, which makes a round trip about as long as on a fast network.
    WriteFromAfar,
}

/// The name, the call, the notes in a value, and the sessions that call at once.
#[rustfmt::skip]
const ROWS: [(&str, Call, usize, u32, Target); 7] = [
    ("store: write, run in hand", Call::Write, SMALL, 1, Target::AtLeast(1.5)),
    ("store: write through a relay", Call::WriteFromAfar, SMALL, 1, Target::AtLeast(1.5)),
    ("store: write by id", Call::WriteById, SMALL, 1, Target::None),
    ("store: read", Call::Read, SMALL, 1, Target::None),
    ("store: write 370 kB", Call::Write, LARGE, 1, Target::None),
    ("store: read 370 kB", Call::Read, LARGE, 1, Target::None),
    ("store: write, 256 sessions at once", Call::Write, SMALL, 256, Target::None),
];

/// Changes the value's size each time, which costs the store more than a write of the same size.
fn edit(notes: &mut Vec<String>, count: usize) {
    notes.resize_with(count + usize::from(notes.len() == count), || NOTE.into());
}

#[session_scoped(persist = "notes")]
#[derive(Default)]
struct Notes {
    #[session]
    notes: Vec<String>,
}

#[session_scoped]
impl Notes {
    async fn write(&mut self, run: &Run, count: usize) -> Result<(), Error> {
        edit(&mut self.notes, count);
        Ok(())
    }

    async fn read(&self, run: &Run) -> Result<usize, Error> {
        Ok(self.notes.len())
    }
}

struct ByHand {
    connection: MultiplexedConnection,
    unlock: Script,
}

impl ByHand {
    async fn connect(url: &str) -> Self {
        let server = url.into_connection_info().unwrap();
        let server = server.set_tcp_settings(TcpSettings::default().set_nodelay(true));
        let client = redis::Client::open(server).unwrap();
        let config =
            redis::AsyncConnectionConfig::new().set_response_timeout(Some(Duration::from_secs(5)));
        let connection = client.get_multiplexed_async_connection_with_config(&config);
        Self {
            connection: connection.await.unwrap(),
            unlock: Script::new(
                "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end",
            ),
        }
    }

    async fn ask<T: redis::FromRedisValue>(&self, command: &redis::Cmd) -> T {
        let mut connection = self.connection.clone();
        command.query_async(&mut connection).await.unwrap()
    }

    async fn read(&self, id: &str) -> Vec<String> {
        let bytes: Option<Vec<u8>> = self.ask(redis::cmd("GET").arg(id)).await;
        bytes.map_or_else(Vec::new, |bytes| rmp_serde::from_slice(&bytes).unwrap())
    }

    async fn write(&self, id: &str, count: usize) {
        let (lock, token) = (format!("{id}:lock"), fastrand::u64(..));
        let mut take = redis::cmd("SET");
        take.arg((&lock, token, "NX", "PX", 10_000));
        assert!(self.ask::<bool>(&take).await, "nobody else has the lock");
        let mut notes = self.read(id).await;
        edit(&mut notes, count);
        let bytes = rmp_serde::to_vec(&notes).unwrap();
        self.ask::<()>(redis::cmd("SET").arg(id).arg(bytes)).await;
        let mut unlock = self.unlock.key(lock);
        let mut connection = self.connection.clone();
        let unlocked = unlock.arg(token).invoke_async::<bool>(&mut connection);
        assert!(unlocked.await.unwrap());
    }
}

/// Microseconds a call, with every session making one call after another.
fn micros_each<S>(runtime: &Runtime, sessions: &[S], call: impl AsyncFn(&S) + Copy) -> f64 {
    let started = Instant::now();
    let keep_calling = async |session| {
        let mut calls = 0_u32;
        while calls == 0 || started.elapsed() < ROUND {
            call(session).await;
            calls += 1;
        }
        calls
    };
    let calls = runtime.block_on(join_all(sessions.iter().map(keep_calling)));
    started.elapsed().as_secs_f64() * 1e6 / f64::from(calls.iter().sum::<u32>())
}

fn main() -> ExitCode {
    let rows: Vec<_> = ROWS.iter().filter(|row| is_selected(row.0)).collect();
    if rows.is_empty() {
        return ExitCode::SUCCESS;
    }
    let Some(program) = server::program() else {
        eprintln!("The store's benchmarks did not run: install valkey-server or redis-server.");
        return ExitCode::FAILURE;
    };
    let store = server::Store::single(&[]);
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().build().unwrap();
    let relay_runtime = Runtime::new().unwrap();
    let relay = relay_runtime.block_on(proxy::Proxy::start(store.0[0].port, "\0"));

    println!("\nOn {program}, over loopback:");
    print_header();
    for &(work, call, count, at_once, target) in rows {
        let url = if call == Call::WriteFromAfar {
            relay.url.clone()
        } else {
            store.url()
        };
        let sessions = runtime.block_on(Sessions::builder().valkey(&url)).unwrap();
        let (tool, by_hand) = (Notes::default(), runtime.block_on(ByHand::connect(&url)));
        let ids = ids(at_once);
        let fill = async |id: &String| {
            let run = sessions.run(id).await.unwrap();
            tool.write(&run, count).await.unwrap();
            by_hand.write(id, count).await;
            run
        };
        let runs = runtime.block_on(join_all(ids.iter().map(fill)));
        let ours = async |run: &Run| match call {
            Call::Read => assert!(tool.read(run).await.unwrap() >= count),
            Call::Write | Call::WriteFromAfar => tool.write(run, count).await.unwrap(),
            Call::WriteById => {
                let run = sessions.run(run.session_id()).await.unwrap();
                tool.write(&run, count).await.unwrap();
            }
        };
        let theirs = async |id: &String| match call {
            Call::Read => assert!(by_hand.read(id).await.len() >= count),
            _ => by_hand.write(id, count).await,
        };
        let [ours, theirs] = medians([&mut || micros_each(&runtime, &runs, ours), &mut || {
            micros_each(&runtime, &ids, theirs)
        }]);
        let peer = if call == Call::Read {
            "a bare `GET`"
        } else {
            "lock, get, set, unlock"
        };
        print_row(work, "µs", ours, peer, theirs, target);
        runtime.block_on(sessions.shutdown());
    }
    ExitCode::SUCCESS
}
