use rmcp::ServerHandler;
use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use session_scoped::{Sessions, mcp};

struct Tools;

impl ServerHandler for Tools {}

fn main() {
    let sessions = Sessions::new();
    StreamableHttpService::<_, LocalSessionManager>::new(
        move || Ok(mcp::Server::new(Tools, sessions.clone())),
        Default::default(),
        Default::default(),
    );
}
