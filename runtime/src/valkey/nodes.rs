//! Making a connection to a server or a cluster.

use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::cluster::ClusterClient;
use redis::cluster_async::ClusterConnection;
use redis::{
    AsyncConnectionConfig, Client, Cmd, ConnectionAddr, ConnectionInfo, RedisResult, Value,
};

/// Where the store can be reached.
#[derive(Clone)]
pub(super) struct Seeds {
    /// The one that the host named comes first. It may be the very node that has failed.
    pub servers: Vec<ConnectionInfo>,
    pub is_cluster: bool,
}

pub(super) enum Nodes {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection),
}

impl Seeds {
    /// Connects, and learns a cluster's present members.
    pub async fn dial(mut self, timeout: Duration) -> RedisResult<(Nodes, Self)> {
        let named = self.servers[0].clone();
        if !self.is_cluster {
            let config = AsyncConnectionConfig::new()
                .set_connection_timeout(Some(timeout))
                .set_response_timeout(None);
            let client = Client::open(named)?;
            let server = client.get_multiplexed_async_connection_with_config(&config);
            return Ok((Nodes::Single(server.await?), self));
        }
        let client = ClusterClient::builder(self.servers.clone())
            .tcp_settings(named.tcp_settings().clone())
            .retries(2)
            .min_retry_wait(10)
            .max_retry_wait(50)
            // The client waits for a silent node twice, and calls to the others need time too.
            .connection_timeout(timeout / 4)
            .response_timeout(timeout)
            .build()?;
        let cluster = Nodes::Cluster(client.get_async_connection().await?);
        // Without this, the seeds known so far will have to do.
        if let Ok(members) = cluster.send(redis::cmd("CLUSTER").arg("NODES")).await {
            let members: String = redis::from_redis_value(members)?;
            self.servers.truncate(1);
            let others = members.lines().filter_map(|line| member(&named, line));
            self.servers.extend(others);
        }
        Ok((cluster, self))
    }
}

/// Reads `id ip:port@bus[,hostname] flags …`, with the scheme and the password of `named`.
fn member(named: &ConnectionInfo, line: &str) -> Option<ConnectionInfo> {
    let (endpoint, rest) = line.split(' ').nth(1)?.split_once('@')?;
    let (ip, its_port) = endpoint.rsplit_once(':')?;
    let hostname = rest.split(',').nth(1).filter(|name| !name.is_empty());
    let mut address = named.addr().clone();
    let (ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. }) =
        &mut address
    else {
        return None;
    };
    (*host, *port) = (hostname.unwrap_or(ip).into(), its_port.parse().ok()?);
    (!ip.is_empty() && address != *named.addr()).then(|| named.clone().set_addr(address))
}

impl Nodes {
    pub async fn send(&self, command: &Cmd) -> RedisResult<Value> {
        match self {
            Self::Single(server) => command.query_async(&mut server.clone()).await,
            Self::Cluster(cluster) => Box::pin(command.query_async(&mut cluster.clone())).await,
        }
    }
}
