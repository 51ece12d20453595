use rmcp::handler::server::wrapper::Parameters;
use rmcp::transport::streamable_http_server::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::{tool, tool_router};
use std::sync::{Arc, Mutex};

#[derive(Clone, Default)]
struct Todos {
    items: Arc<Mutex<Vec<String>>>,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Item {
    text: String,
}

#[tool_router(server_handler)]
impl Todos {
    /// Adds an item, and shows the list.
    #[tool]
    async fn add(&self, Parameters(item): Parameters<Item>) -> String {
        let mut items = self.items.lock().unwrap();
        items.push(item.text);
        items.join("\n")
    }
}

pub fn app() -> axum::Router {
    let todos = Todos::default();
    let manager = Arc::new(LocalSessionManager::default());
    let config = rmcp::transport::StreamableHttpServerConfig::default();
    let service = StreamableHttpService::new(move || Ok(todos.clone()), manager, config);
    axum::Router::new().nest_service("/mcp", service)
}
