//! Refusing a store that cannot keep the library's promises.

use redis::{InfoDict, Value, from_redis_value};

use super::layout::{FORMAT, Layout};
use super::nodes::Nodes;
use crate::error::BoxError;

/// The first whose scripts can say whether they may run past `maxmemory`.
const MIN_VERSION: u32 = 7;

pub(super) async fn check(nodes: &Nodes, layout: &Layout) -> Result<(), BoxError> {
    let reports = match nodes.send(&redis::cmd("INFO")).await? {
        Value::Map(by_node) => by_node.into_iter().map(|(_, report)| report).collect(),
        report => vec![report],
    };
    for report in reports {
        check_server(&from_redis_value(report)?)?;
    }
    check_format(nodes, &layout.format_key).await
}

fn check_server(report: &InfoDict) -> Result<(), String> {
    let text = |name| report.get::<String>(name).unwrap_or_default();
    let (version, policy) = (text("redis_version"), text("maxmemory_policy"));
    let major = version.split('.').next().and_then(|it| it.parse().ok());
    if major.is_some_and(|major: u32| major < MIN_VERSION) {
        return Err(format!(
            "its version is {version}; use Valkey, or Redis {MIN_VERSION} or later"
        ));
    }
    // No key of ours has a TTL, so only an `allkeys` policy can drop one.
    if policy.starts_with("allkeys") {
        let fix = "set `maxmemory-policy` to `noeviction`";
        return Err(format!(
            "its eviction policy, {policy}, could drop sessions; {fix}"
        ));
    }
    Ok(())
}

async fn check_format(nodes: &Nodes, key: &str) -> Result<(), BoxError> {
    // It is read first, because a full server refuses even a write that would change nothing.
    let mut stored = nodes.send(redis::cmd("GET").arg(key)).await?;
    if stored == Value::Nil {
        let claim = (key, FORMAT, "NX", "GET");
        stored = nodes.send(redis::cmd("SET").arg(claim)).await?;
    }
    match from_redis_value::<Option<String>>(stored)? {
        Some(format) if format != FORMAT => {
            let fix = "upgrade session-scoped, or use another `store_prefix`";
            let problem =
                format!("its data has format {format:?}, and this version reads {FORMAT}");
            Err(format!("{problem}; {fix}").into())
        }
        _ => Ok(()),
    }
}
