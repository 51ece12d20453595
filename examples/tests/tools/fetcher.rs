use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use session_scoped_examples::tools::fetcher::{CACHE_BYTES, Fetcher, Source};
use tokio::time::{Instant, sleep};

use crate::sessions;

const LATENCY: Duration = Duration::from_secs(1);

/// Numbers its answers, so that a cached page can be told from a new one.
#[derive(Default)]
struct Slow(AtomicUsize);

impl Source for Slow {
    async fn get(&self, url: &str) -> io::Result<String> {
        let number = self.0.fetch_add(1, Ordering::Relaxed);
        sleep(LATENCY).await;
        match url {
            "/flaky" if number == 0 => Err(io::ErrorKind::TimedOut.into()),
            "/huge" => Ok("x".repeat(CACHE_BYTES * 2)),
            _ => Ok(format!("{url} #{number}")),
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_conversation_and_its_sub_agents_share_one_cache() {
    let (fetcher, (_, run, other)) = (Fetcher::new(Slow::default()), sessions().await);
    let child = run.child().await.unwrap();
    assert_eq!(&*fetcher.fetch(&child, "/a").await.unwrap(), "/a #0");
    assert_eq!(&*fetcher.fetch(&run, "/a").await.unwrap(), "/a #0");
    assert_eq!(&*fetcher.fetch(&other, "/a").await.unwrap(), "/a #1");
}

#[tokio::test(start_paused = true)]
async fn slow_calls_in_one_session_overlap() {
    let (fetcher, (_, run, _)) = (Fetcher::new(Slow::default()), sessions().await);
    let start = Instant::now();
    let fetch = |url| fetcher.fetch(&run, url);
    let (a, b, again) = tokio::try_join!(fetch("/a"), fetch("/b"), fetch("/a")).unwrap();
    assert_eq!(start.elapsed(), LATENCY, "on the paused clock");
    assert_eq!(a, again);
    assert_ne!(a, b);
}

#[tokio::test(start_paused = true)]
async fn a_failure_or_a_huge_page_does_not_spoil_the_cache() {
    let (fetcher, (_, run, _)) = (Fetcher::new(Slow::default()), sessions().await);
    assert!(fetcher.fetch(&run, "/flaky").await.is_err());
    assert_eq!(&*fetcher.fetch(&run, "/flaky").await.unwrap(), "/flaky #1");
    assert_eq!(
        fetcher.fetch(&run, "/huge").await.unwrap().len(),
        CACHE_BYTES * 2
    );
    assert_eq!(&*fetcher.fetch(&run, "/a").await.unwrap(), "/a #3");
    assert_eq!(&*fetcher.fetch(&run, "/a").await.unwrap(), "/a #3");
}

#[tokio::test(start_paused = true)]
async fn a_page_that_arrives_after_a_revoke_is_not_cached() {
    let (fetcher, (session, run, _)) = (Fetcher::new(Slow::default()), sessions().await);
    let revoke = async {
        sleep(LATENCY / 2).await;
        session.revoke().await.unwrap()
    };
    let (late, fresh) = tokio::join!(fetcher.fetch(&run, "/a"), revoke);
    assert!(late.is_err());
    assert_eq!(&*fetcher.fetch(&fresh, "/a").await.unwrap(), "/a #1");
}
