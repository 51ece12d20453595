//! Reaching the store in bounded time, on a connection that is replaced whenever it fails.
//!
//! The client's own reconnection is not enough: it keeps a connection that has gone silent, or that
//! leads to a demoted primary, and it does not outlive its runtime.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt, Shared};
use redis::aio::PubSub;
use redis::io::tcp::TcpSettings;
use redis::{
    Client, InfoDict, IntoConnectionInfo, RedisError, RedisResult, RetryMethod, ServerErrorKind,
    Value,
};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::layout::Layout;
use super::nodes::{Nodes, Seeds};
use super::suitability;
use crate::error::BoxError;
use crate::sync::Mutex;
use crate::{Error, ErrorKind};

const RETRY_DELAY: Duration = Duration::from_millis(50);

/// A connection, made or being made.
type Line = Shared<BoxFuture<'static, RedisResult<Arc<Nodes>>>>;

pub(super) struct Connection {
    seeds: Arc<Mutex<Seeds>>,
    line: Mutex<Option<Arc<Line>>>,
    pub timeout: Duration,
}

impl Connection {
    pub async fn open(url: &str, limit: Duration, layout: &Layout) -> Result<Self, Error> {
        let opened = timeout(limit, async {
            // Calls share the connection, and one must not wait for the answer to another.
            let tcp = TcpSettings::default().set_nodelay(true);
            let seeds = Seeds {
                servers: vec![url.trim().into_connection_info()?.set_tcp_settings(tcp)],
                is_cluster: false,
            };
            let connection = Self {
                seeds: Arc::new(Mutex::new(seeds)),
                line: Mutex::new(None),
                timeout: limit,
            };
            let (line, mut question) = (connection.line(), redis::cmd("INFO"));
            let server = Line::clone(&line).await?;
            let info: InfoDict =
                redis::from_redis_value(server.send(question.arg("cluster")).await?)?;
            if info.get("cluster_enabled") == Some(1) {
                connection.seeds.lock().is_cluster = true;
                connection.hang_up(&line);
            }
            suitability::check(&*Line::clone(&connection.line()).await?, layout).await?;
            Ok::<_, BoxError>(connection)
        });
        let opened = opened.await.unwrap_or_else(|_| Err(no_answer(limit)));
        opened.map_err(|cause| Error::caused(ErrorKind::Backend, "the store cannot be used", cause))
    }

    fn line(&self) -> Arc<Line> {
        Arc::clone(self.line.lock().get_or_insert_with(|| self.dial()))
    }

    /// It runs as a task, so that it goes on when the call that began it gives up.
    fn dial(&self) -> Arc<Line> {
        let (seeds, limit) = (Arc::clone(&self.seeds), self.timeout);
        let task = tokio::spawn(async move {
            let known = seeds.lock().clone();
            let dialled = timeout(limit, known.dial(limit)).await;
            let (nodes, learnt) = dialled.map_err(io::Error::from)??;
            *seeds.lock() = learnt;
            Ok(Arc::new(nodes))
        });
        let line = task.map(|joined| joined.map_err(io::Error::other)?);
        Arc::new(line.boxed().shared())
    }

    /// The calls that are on `line` may still get their answers.
    fn hang_up(&self, line: &Arc<Line>) {
        self.line.lock().take_if(|it| Arc::ptr_eq(it, line));
    }

    /// Tries `step` until it works, fails for good or runs out of time. It must be safe to repeat,
    /// and is told when it is a repeat.
    pub async fn bounded<F>(&self, step: impl Fn(Arc<Nodes>, bool) -> F) -> Result<Value, Error>
    where
        F: Future<Output = RedisResult<Value>>,
    {
        let deadline = Instant::now() + self.timeout;
        let mut last_error: Option<RedisError> = None;
        while last_error.is_none() || Instant::now() < deadline {
            let line = self.line();
            let attempt = async { step(Line::clone(&line).await?, last_error.is_some()).await };
            let error = match timeout_at(deadline, attempt).await {
                Ok(Ok(value)) => return Ok(value),
                Ok(Err(error)) => error,
                Err(_) => {
                    if line.peek().is_some() {
                        self.hang_up(&line);
                    }
                    break;
                }
            };
            if breaks_line(&error) || matches!(line.peek(), Some(Err(_))) {
                self.hang_up(&line);
            } else if matches!(error.retry_method(), RetryMethod::NoRetry) {
                return Err(refusal(error));
            }
            // The first failure is often just a connection that went away while idle.
            if last_error.replace(error).is_some() {
                sleep(RETRY_DELAY).await;
            }
        }
        let cause = last_error.map_or_else(|| no_answer(self.timeout), Into::into);
        Err(failure(cause))
    }

    /// Any node will do, since a cluster passes news to all of them. Each `turn` asks the next.
    pub async fn subscribe(&self, channel: &str, turn: usize) -> Option<PubSub> {
        let servers = self.seeds.lock().servers.clone();
        let client = Client::open(servers[turn % servers.len()].clone()).ok()?;
        let subscribe = async {
            let mut news = client.get_async_pubsub().await.ok()?;
            news.subscribe(channel).await.ok().map(|()| news)
        };
        timeout(self.timeout, subscribe).await.ok()?
    }
}

fn breaks_line(error: &RedisError) -> bool {
    let is_demoted = error.kind() == redis::ErrorKind::Server(ServerErrorKind::ReadOnly);
    is_demoted || error.is_io_error() || error.is_unrecoverable_error()
}

fn no_answer(limit: Duration) -> BoxError {
    format!("no answer in {limit:?} (`store_timeout`)").into()
}

fn refusal(error: RedisError) -> Error {
    if error.code() != Some("OOM") {
        return failure(error.into());
    }
    let message = "the session store is past its memory limit (`maxmemory`), so nothing more can be \
                   written; reset some state, end a session or try again later";
    Error::new(ErrorKind::Full, message)
}

fn failure(cause: BoxError) -> Error {
    let message = "the session store failed, so this call may or may not have taken effect; \
                   check and try again shortly";
    Error::caused(ErrorKind::Backend, message, cause)
}
