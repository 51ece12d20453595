//! One tool on rmcp, with and without session state. Each server has one thread.

use std::sync::Arc;

use axum::Router;
use axum::serve::ListenerExt;
use rmcp::handler::server::tool::ToolRouter;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ServerHandler, tool, tool_handler, tool_router};
use session_scoped::{Run, Scoped, Sessions, mcp, session_scoped};
use tokio::net::TcpListener;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Arguments {
    text: String,
}

// Both keep their router, which is rmcp at its fastest and so leaves our cost the most visible.
struct Stateless {
    router: ToolRouter<Self>,
}

#[tool_router]
impl Stateless {
    #[tool]
    async fn count(&self, Parameters(Arguments { text }): Parameters<Arguments>) -> String {
        format!("{text} {}.", std::hint::black_box(1))
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for Stateless {}

#[session_scoped]
struct Counter {
    router: ToolRouter<Self>,
    #[session]
    calls: u64,
}

#[session_scoped]
#[tool_router]
impl Counter {
    #[tool]
    async fn count(
        &mut self,
        run: &Run,
        Parameters(Arguments { text }): Parameters<Arguments>,
    ) -> String {
        self.calls += 1;
        format!("{text} {}.", self.calls)
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for Counter {}

/// Starts the stateless server, and gives its port.
pub fn plain() -> u16 {
    let router = Stateless::tool_router();
    let tools = Arc::new(Stateless { router });
    let service = StreamableHttpService::new(
        move || Ok(Arc::clone(&tools)),
        Arc::new(LocalSessionManager::default()),
        StreamableHttpServerConfig::default(),
    );
    serve(Router::new().nest_service("/mcp", service))
}

/// Starts the server with session state, and gives its port.
pub fn scoped() -> u16 {
    let tools = Counter {
        router: Counter::tool_router(),
        calls: Scoped::new(),
    };
    let service = mcp::Server::new(tools, Sessions::new()).http().anonymous();
    serve(Router::new().nest_service("/mcp", service))
}

fn serve(app: Router) -> u16 {
    let runtime = crate::runtime();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let port = listener.local_addr().unwrap().port();
    let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap());
    std::thread::spawn(move || runtime.block_on(async { axum::serve(listener, app).await }));
    port
}
