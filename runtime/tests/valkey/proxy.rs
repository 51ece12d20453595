//! A TCP relay between a replica and its store, which can stall, lose a reply and count requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedRwLockWriteGuard, RwLock};

pub struct Proxy {
    pub url: String,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    flowing: Arc<RwLock<()>>,
    requests: AtomicUsize,
    loses_a_reply: AtomicBool,
}

impl Proxy {
    /// It counts, and can lose the reply to, the requests that contain `marker`.
    pub async fn start(port: u16, marker: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("redis://{}", listener.local_addr().unwrap());
        let state = Arc::new(State::default());
        let shared = Arc::clone(&state);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, port, marker, Arc::clone(&shared)));
            }
        });
        Self { url, state }
    }

    /// Nothing passes until the guard is dropped.
    pub async fn stall(&self) -> OwnedRwLockWriteGuard<()> {
        Arc::clone(&self.state.flowing).write_owned().await
    }

    /// The next marked request reaches the store, and then the connection breaks.
    pub fn lose_next_reply(&self) {
        self.state.loses_a_reply.store(true, SeqCst);
    }

    pub fn take_requests(&self) -> usize {
        self.state.requests.swap(0, SeqCst)
    }
}

async fn relay(
    mut client: TcpStream,
    port: u16,
    marker: &str,
    state: Arc<State>,
) -> std::io::Result<()> {
    let mut store = TcpStream::connect(("127.0.0.1", port)).await?;
    let (mut request, mut reply, mut breaks) = (vec![0; 1 << 16], vec![0; 1 << 16], false);
    loop {
        tokio::select! {
            read = client.read(&mut request) => {
                let bytes @ [_, ..] = &request[..read?] else { return Ok(()) };
                if String::from_utf8_lossy(bytes).contains(marker) {
                    state.requests.fetch_add(1, SeqCst);
                    breaks |= state.loses_a_reply.swap(false, SeqCst);
                }
                drop(state.flowing.read().await);
                store.write_all(bytes).await?;
            }
            read = store.read(&mut reply) => {
                let (bytes @ [_, ..], false) = (&reply[..read?], breaks) else { return Ok(()) };
                drop(state.flowing.read().await);
                client.write_all(bytes).await?;
            }
        }
    }
}
