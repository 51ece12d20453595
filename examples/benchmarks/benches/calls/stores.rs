//! One counter for each session: with this library, and the ways it is written by hand.

use std::sync::Arc;
use std::time::Duration;

use dashmap::DashMap;
use session_scoped::{Error, Run, Sessions, session_scoped};
use tokio::sync::Mutex;

#[session_scoped]
#[derive(Default)]
pub struct Counter {
    #[session]
    count: u64,
}

#[session_scoped]
impl Counter {
    pub async fn bump(&mut self, run: &Run) -> Result<u64, Error> {
        self.count += 1;
        Ok(self.count)
    }
}

pub trait Store: Send + Sync + 'static {
    fn with_ttl(idle_ttl: Duration, capacity: usize) -> Self;

    fn bump(&self, id: &str) -> impl Future<Output = u64> + Send;

    fn open_bump_end(&self, id: &str) -> impl Future<Output = u64> + Send;

    /// With this library's default limits.
    fn new() -> Self
    where
        Self: Sized,
    {
        Self::with_ttl(Duration::from_hours(24), 100_000)
    }
}

pub struct Ours(pub Sessions, pub Counter);

impl Store for Ours {
    fn with_ttl(idle_ttl: Duration, capacity: usize) -> Self {
        Self(
            Sessions::builder()
                .idle_ttl(idle_ttl)
                .max_sessions(capacity)
                .build(),
            Counter::default(),
        )
    }

    async fn bump(&self, id: &str) -> u64 {
        self.1.bump(&self.0.run(id).await.unwrap()).await.unwrap()
    }

    async fn open_bump_end(&self, id: &str) -> u64 {
        let session = self.0.open(id).await.unwrap();
        let count = self.1.bump(&session.run().await.unwrap()).await.unwrap();
        session.end().await.unwrap();
        count
    }
}

type Cell = Arc<Mutex<u64>>;

pub async fn bump_cell(cell: &Mutex<u64>) -> u64 {
    let mut count = cell.lock().await;
    *count += 1;
    *count
}

pub type Moka = moka::future::Cache<String, Cell>;

impl Store for Moka {
    fn with_ttl(idle_ttl: Duration, capacity: usize) -> Self {
        let builder = Self::builder()
            .max_capacity(capacity as u64)
            .time_to_idle(idle_ttl);
        builder.eviction_listener(|_, _, _| ()).build()
    }

    async fn bump(&self, id: &str) -> u64 {
        // A hit is faster through `get`.
        let cell = match self.get(id).await {
            Some(cell) => cell,
            None => self.get_with_by_ref(id, async { Cell::default() }).await,
        };
        bump_cell(&cell).await
    }

    async fn open_bump_end(&self, id: &str) -> u64 {
        let count = bump_cell(&*self.get_with_by_ref(id, async { Cell::default() }).await).await;
        self.invalidate(id).await;
        count
    }
}

pub type Dash = DashMap<String, Cell>;

impl Store for Dash {
    fn with_ttl(_: Duration, _: usize) -> Self {
        DashMap::new()
    }

    async fn bump(&self, id: &str) -> u64 {
        let found = self.get(id).map(|cell| Arc::clone(&cell));
        bump_cell(&found.unwrap_or_else(|| Arc::clone(&self.entry(id.to_owned()).or_default())))
            .await
    }

    async fn open_bump_end(&self, id: &str) -> u64 {
        let count = self.bump(id).await;
        self.remove(id);
        count
    }
}

pub type Quick = quick_cache::sync::Cache<String, Cell>;

impl Store for Quick {
    fn with_ttl(_: Duration, capacity: usize) -> Self {
        // Its shards fill unevenly, and a miss would cost it a session.
        Quick::new(capacity * 2)
    }

    async fn bump(&self, id: &str) -> u64 {
        let insert = || {
            self.get_or_insert_with(id, || Ok::<_, ()>(Cell::default()))
                .unwrap()
        };
        bump_cell(&self.get(id).unwrap_or_else(insert)).await
    }

    async fn open_bump_end(&self, id: &str) -> u64 {
        let count = self.bump(id).await;
        self.remove(id);
        count
    }
}
