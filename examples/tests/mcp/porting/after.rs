use rmcp::handler::server::wrapper::Parameters;
use rmcp::{tool, tool_router};
use session_scoped::{Run, Sessions, mcp, session_scoped};

#[session_scoped]
#[derive(Clone, Default)]
struct Todos {
    #[session]
    items: Vec<String>,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Item {
    text: String,
}

#[session_scoped]
#[tool_router(server_handler)]
impl Todos {
    /// Adds an item, and shows the list.
    #[tool]
    async fn add(&mut self, run: &Run, Parameters(item): Parameters<Item>) -> String {
        let items = &mut self.items;
        items.push(item.text);
        items.join("\n")
    }
}

pub fn app() -> axum::Router {
    let todos = Todos::default();
    let service = mcp::Server::new(todos, Sessions::new()).http().anonymous();
    axum::Router::new().nest_service("/mcp", service)
}
