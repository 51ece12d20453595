//! A TCP relay between a replica and its store, with the faults of a network.

use std::sync::atomic::{AtomicBool, AtomicU16, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedRwLockWriteGuard, RwLock, oneshot};

pub struct Proxy {
    pub url: String,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    flowing: Arc<RwLock<()>>,
    trap: Mutex<Option<oneshot::Sender<OwnedRwLockWriteGuard<()>>>>,
    requests: AtomicUsize,
    loses_a_reply: AtomicBool,
    last_request: Mutex<Vec<u8>>,
    port: AtomicU16,
    /// A connection passes data only while this is what it was when the connection was made.
    era: AtomicUsize,
}

impl Proxy {
    /// It counts, and can lose the reply to, the requests that contain `marker`.
    pub async fn start(port: u16, marker: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("redis://{}", listener.local_addr().unwrap());
        let state = Arc::new(State::default());
        state.port.store(port, SeqCst);
        let shared = Arc::clone(&state);
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, marker, Arc::clone(&shared)));
            }
        });
        Self { url, state }
    }

    /// Nothing passes until the guard is dropped.
    pub async fn stall(&self) -> OwnedRwLockWriteGuard<()> {
        Arc::clone(&self.state.flowing).write_owned().await
    }

    /// Stalls just before the next marked request reaches the store.
    #[allow(dead_code, reason = "for the tests of `workspace-server`")]
    pub fn stall_at_next(&self) -> oneshot::Receiver<OwnedRwLockWriteGuard<()>> {
        let (trap, sprung) = oneshot::channel();
        *self.state.trap.lock().unwrap() = Some(trap);
        sprung
    }

    /// The next marked request reaches the store, and then the connection breaks.
    pub fn lose_next_reply(&self) {
        self.state.loses_a_reply.store(true, SeqCst);
    }

    /// The present connections stay open and pass nothing, for ever. New ones work.
    pub fn swallow_connections(&self) {
        self.state.era.fetch_add(1, SeqCst);
    }

    /// New connections lead to `port`, as when a name is pointed at another server.
    pub fn redirect(&self, port: u16) {
        self.state.port.store(port, SeqCst);
    }

    /// The last marked request, to be delivered again.
    pub fn last_request(&self) -> Vec<u8> {
        self.state.last_request.lock().unwrap().clone()
    }

    pub fn take_requests(&self) -> usize {
        self.state.requests.swap(0, SeqCst)
    }
}

async fn relay(mut client: TcpStream, marker: &str, state: Arc<State>) -> std::io::Result<()> {
    let mut store = TcpStream::connect(("127.0.0.1", state.port.load(SeqCst))).await?;
    let era = state.era.load(SeqCst);
    let pass = async || {
        if state.era.load(SeqCst) != era {
            std::future::pending::<()>().await;
        }
        drop(state.flowing.read().await);
    };
    let (mut request, mut reply, mut breaks) = (vec![0; 1 << 16], vec![0; 1 << 16], false);
    loop {
        tokio::select! {
            read = client.read(&mut request) => {
                let bytes @ [_, ..] = &request[..read?] else { return Ok(()) };
                if String::from_utf8_lossy(bytes).contains(marker) {
                    state.requests.fetch_add(1, SeqCst);
                    *state.last_request.lock().unwrap() = bytes.to_vec();
                    breaks |= state.loses_a_reply.swap(false, SeqCst);
                    let trap = state.trap.lock().unwrap().take();
                    if let Some(trap) = trap {
                        _ = trap.send(Arc::clone(&state.flowing).write_owned().await);
                    }
                }
                pass().await;
                store.write_all(bytes).await?;
            }
            read = store.read(&mut reply) => {
                let (bytes @ [_, ..], false) = (&reply[..read?], breaks) else { return Ok(()) };
                pass().await;
                client.write_all(bytes).await?;
            }
        }
    }
}
