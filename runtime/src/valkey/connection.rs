//! Reaching a server or a cluster, in bounded time.

use std::time::Duration;

use redis::aio::{ConnectionManager, ConnectionManagerConfig, PubSub};
use redis::cluster::ClusterClient;
use redis::cluster_async::ClusterConnection;
use redis::{Client, Cmd, InfoDict, RedisError, RedisResult, RetryMethod, Value};

use super::layout::{FORMAT, Layout};
use crate::error::BoxError;
use crate::{Error, ErrorKind};

const RETRY_DELAY: Duration = Duration::from_millis(50);

pub(super) struct Connection {
    client: Client,
    nodes: Nodes,
    timeout: Duration,
}

enum Nodes {
    Single(ConnectionManager),
    Cluster(ClusterConnection),
}

impl Connection {
    pub async fn open(url: &str, timeout: Duration, layout: &Layout) -> Result<Self, Error> {
        let opened = tokio::time::timeout(timeout, async {
            let connection = Self::connect(url.trim(), timeout).await?;
            connection.check_eviction_policy().await?;
            connection.check_format(layout).await?;
            Ok::<_, BoxError>(connection)
        });
        let opened = opened.await.unwrap_or_else(|elapsed| Err(elapsed.into()));
        opened.map_err(|cause| Error::caused(ErrorKind::Backend, "the store cannot be used", cause))
    }

    async fn connect(url: &str, timeout: Duration) -> RedisResult<Self> {
        let client = Client::open(url)?;
        // `bounded` does the retrying and the timing.
        let config = ConnectionManagerConfig::new()
            .set_number_of_retries(0)
            .set_response_timeout(None)
            .set_connection_timeout(Some(timeout));
        let mut single = client.get_connection_manager_with_config(config).await?;
        let info: InfoDict = redis::cmd("INFO")
            .arg("cluster")
            .query_async(&mut single)
            .await?;
        let nodes = if info.get("cluster_enabled") == Some(1) {
            let cluster = ClusterClient::builder([url])
                .retries(2)
                .min_retry_wait(10)
                .max_retry_wait(50);
            let cluster = cluster
                .connection_timeout(timeout)
                .response_timeout(timeout)
                .build()?;
            Nodes::Cluster(cluster.get_async_connection().await?)
        } else {
            Nodes::Single(single)
        };
        Ok(Self {
            client,
            nodes,
            timeout,
        })
    }

    /// No key of ours has a TTL, so only an `allkeys` policy can drop one.
    async fn check_eviction_policy(&self) -> Result<(), BoxError> {
        let reports = match self.send(redis::cmd("INFO").arg("memory")).await? {
            Value::Map(by_node) => by_node.into_iter().map(|(_, report)| report).collect(),
            report => vec![report],
        };
        for report in reports {
            let policy: Option<String> =
                redis::from_redis_value::<InfoDict>(report)?.get("maxmemory_policy");
            if let Some(policy) = policy.filter(|policy| policy.starts_with("allkeys")) {
                let fix = "set `maxmemory-policy` to `noeviction`";
                return Err(
                    format!("its eviction policy, {policy}, could drop sessions; {fix}").into(),
                );
            }
        }
        Ok(())
    }

    async fn check_format(&self, layout: &Layout) -> Result<(), BoxError> {
        self.send(redis::cmd("SETNX").arg(&layout.format_key).arg(FORMAT))
            .await?;
        let format: String =
            redis::from_redis_value(self.send(redis::cmd("GET").arg(&layout.format_key)).await?)?;
        if format != FORMAT {
            let fix = "upgrade session-scoped, or use another `store_prefix`";
            return Err(format!(
                "its data has format {format:?}, and this version reads {FORMAT}; {fix}"
            )
            .into());
        }
        Ok(())
    }

    pub async fn send(&self, command: &Cmd) -> RedisResult<Value> {
        match &self.nodes {
            Nodes::Single(server) => command.query_async(&mut server.clone()).await,
            Nodes::Cluster(cluster) => Box::pin(command.query_async(&mut cluster.clone())).await,
        }
    }

    /// Tries `step` until it works, fails for good or runs out of time. It must be safe to repeat,
    /// and is told when it is a repeat.
    pub async fn bounded<F>(&self, step: impl Fn(bool) -> F) -> Result<Value, Error>
    where
        F: Future<Output = RedisResult<Value>>,
    {
        let mut last_error: Option<RedisError> = None;
        let attempts = async {
            loop {
                match step(last_error.is_some()).await {
                    Err(error) if !matches!(error.retry_method(), RetryMethod::NoRetry) => {
                        // The first failure is often just a connection that went away while idle.
                        if last_error.replace(error).is_some() {
                            tokio::time::sleep(RETRY_DELAY).await;
                        }
                    }
                    outcome => return outcome,
                }
            }
        };
        let cause: BoxError = match tokio::time::timeout(self.timeout, attempts).await {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => error.into(),
            Err(_) => last_error.map_or_else(
                || format!("no answer in {:?}", self.timeout).into(),
                Into::into,
            ),
        };
        let message = "the session store failed, so this call may or may not have taken effect; \
                       check and try again shortly";
        Err(Error::caused(ErrorKind::Backend, message, cause))
    }

    /// Any node will do, since a cluster passes news to all of them.
    pub async fn subscribe(&self, channel: &str) -> Option<PubSub> {
        let subscribe = async {
            let mut news = self.client.get_async_pubsub().await.ok()?;
            news.subscribe(channel).await.ok().map(|()| news)
        };
        tokio::time::timeout(self.timeout, subscribe).await.ok()?
    }
}
