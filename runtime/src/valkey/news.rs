//! Hearing of the generations that other replicas end, sooner than the next report would tell.

use std::sync::Weak;
use std::time::Duration;

use futures_util::StreamExt;
use redis::aio::PubSub;
use tokio::time::{sleep, timeout};

use super::upkeep::still_needed;
use crate::registry::Registry;

const RESUBSCRIBE_DELAY: Duration = Duration::from_secs(1);

pub(super) async fn listen(registry: &Weak<Registry>, mut news: Option<PubSub>) -> Option<()> {
    for turn in 0.. {
        if let Some(news) = news {
            follow(registry, news).await;
        }
        sleep(RESUBSCRIBE_DELAY).await;
        let replica = still_needed(registry)?;
        let replica = replica.get();
        news = (replica.connection)
            .subscribe(&replica.layout.channel, turn)
            .await;
    }
    None
}

/// Returns when the connection breaks, or is quiet and does not answer.
async fn follow(registry: &Weak<Registry>, news: PubSub) -> Option<()> {
    let patience = still_needed(registry)?.get().connection.timeout;
    let (mut requests, mut messages) = news.split();
    loop {
        let Ok(message) = timeout(patience, messages.next()).await else {
            timeout(patience, requests.ping::<()>()).await.ok()?.ok()?;
            continue;
        };
        let (message, replica) = (message?, still_needed(registry)?);
        if let Ok(text) = str::from_utf8(message.get_payload_bytes())
            && let Some((sender, news)) = text.split_once(' ')
            && sender != replica.get().id
        {
            replica.get().hear(news);
        }
    }
}
