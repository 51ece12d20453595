use rmcp::ServerHandler;
use session_scoped::{Sessions, mcp};

struct Tools;

impl ServerHandler for Tools {}

fn main() {
    let _: mcp::HttpService<Tools> = mcp::Server::new(Tools, Sessions::new()).http();
}
