use axum::serve::ListenerExt;
use rmcp::ServerHandler;
use session_scoped::{Sessions, mcp};
use tokio::net::TcpListener;

use super::{Client, Era, Notes};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    /// A byte stream, as stdio is.
    Stream,
    Http,
}

pub fn every_way() -> impl Iterator<Item = (Link, Era)> {
    let eras = |link| Era::BOTH.map(|era| (link, era));
    [Link::Stream, Link::Http].into_iter().flat_map(eras)
}

pub fn notes_server() -> (mcp::Server<Notes>, Sessions) {
    let sessions = Sessions::new();
    let server = mcp::Server::new(Notes::default(), sessions.clone());
    (server, sessions)
}

/// A client with no user.
pub async fn connect<T: ServerHandler>(server: &mcp::Server<T>, link: Link, era: Era) -> Client {
    match link {
        Link::Stream => Client::stream(server, era, "test").await,
        Link::Http => {
            Client::http(&listen(server.clone().http().anonymous()).await, era, None).await
        }
    }
}

impl Client {
    pub async fn stream<T: ServerHandler>(server: &mcp::Server<T>, era: Era, name: &str) -> Self {
        let (near, far) = tokio::io::duplex(1 << 16);
        let serving = server.clone().serve(far);
        tokio::spawn(async { serving.await.unwrap().waiting().await });
        Self::over(near, era, name).await
    }
}

pub async fn listen<T: ServerHandler>(service: mcp::HttpService<T>) -> String {
    listen_to(axum::Router::new().nest_service("/mcp", service)).await
}

/// Serves on a free loopback port, and gives the URL.
pub async fn listen_to(app: axum::Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap());
    tokio::spawn(axum::serve(listener, app).into_future());
    url
}

/// The bearer token is the user's id.
pub async fn listen_with_users<T: ServerHandler>(server: &mcp::Server<T>) -> String {
    let service = server.clone().http().authenticate(|request| {
        let credentials = request.headers.get("authorization")?.to_str().ok()?;
        Some(credentials.strip_prefix("Bearer ")?.to_owned())
    });
    listen(service).await
}
