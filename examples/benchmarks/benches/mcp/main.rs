//! A tool call over loopback HTTP, beside plain rmcp and `FastMCP`. It needs `python3` and `PyPI`.
//!
//! Sixteen conversations each call a counter, one call after another. A figure is the elapsed time
//! divided by the number of calls, so it is the inverse of a one-threaded server's throughput.

mod client;
mod fastmcp;
mod servers;

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;
use session_scoped_benchmarks::{
    Target, is_selected, medians, nanos_each, print_header, print_row,
};
use tokio::runtime::{Builder, Runtime};

use crate::client::{Connection, LEGACY, MODERN};
use crate::fastmcp::FastMcp;

const CONVERSATIONS: usize = 16;

/// How long one server is loaded before the next has its turn.
const TURN: Duration = Duration::from_millis(700);

/// How a server knows a conversation.
#[derive(Clone, Copy)]
enum State {
    None,
    Connection,
    Handle {
        minted_by: &'static str,
        argument: &'static str,
    },
}

const OURS: State = State::Handle {
    minted_by: "session_start",
    argument: "session",
};

const FASTMCP: State = State::Handle {
    minted_by: "create_session",
    argument: "session_id",
};

fn main() {
    print_header();
    let runtime = runtime();
    let mut fastmcp = None;
    for (version, theirs) in [(MODERN, FASTMCP), (LEGACY, State::Connection)] {
        let work = format!("An MCP tool call over HTTP, {version}");
        if !is_selected(&work) {
            continue;
        }
        let python = fastmcp.get_or_insert_with(FastMcp::start).port;
        let [ours, plain, python] = medians([
            &mut load(&runtime, servers::scoped(), version, OURS),
            &mut load(&runtime, servers::plain(), version, State::None),
            &mut load(&runtime, python, version, theirs),
        ]);
        let row =
            |peer, theirs, goal| print_row(&work, "µs", ours, peer, theirs, Target::AtLeast(goal));
        row("plain rmcp, no state", plain, 0.9);
        row("FastMCP, session state", python, 10.0);
    }
}

fn runtime() -> Runtime {
    Builder::new_current_thread().enable_all().build().unwrap()
}

/// Opens the conversations. Each call of the result is one turn, and gives microseconds a call.
fn load(runtime: &Runtime, port: u16, version: &'static str, state: State) -> impl FnMut() -> f64 {
    let opened = (0..CONVERSATIONS).map(|_| Conversation::open(port, version, state));
    let mut conversations = runtime.block_on(join_all(opened));
    move || {
        let start = Instant::now();
        let turns = conversations
            .iter_mut()
            .map(|each| each.call_until(start + TURN));
        let calls = runtime.block_on(join_all(turns)).into_iter().sum();
        nanos_each(start.elapsed(), calls) / 1000.0
    }
}

struct Conversation {
    connection: Connection,
    tool: &'static str,
    params: String,
    /// What the server's counter should be at, if it has one.
    counted: Option<u64>,
}

impl Conversation {
    async fn open(port: u16, version: &'static str, state: State) -> Self {
        let mut connection = Connection::open(port, version).await;
        let (mut tool, mut arguments, mut counted) = ("count", json!({ "text": "call" }), Some(0));
        match state {
            State::None => counted = None,
            State::Connection => tool = "count_by_connection",
            State::Handle {
                minted_by,
                argument,
            } => arguments[argument] = connection.mint(minted_by).await,
        }
        Self {
            params: connection.params(tool, &arguments),
            connection,
            tool,
            counted,
        }
    }

    /// Checks every reply, and gives the number of calls.
    async fn call_until(&mut self, end: Instant) -> u32 {
        let mut calls = 0;
        while Instant::now() < end {
            let reply = self.connection.call(self.tool, &self.params).await;
            self.counted = self.counted.map(|counted| counted + 1);
            let expected = format!("call {}.", self.counted.unwrap_or(1));
            assert!(reply.contains(&expected), "{expected} is not in {reply}");
            calls += 1;
        }
        calls
    }
}
