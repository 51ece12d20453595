use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use rmcp::ServerHandler;
use rmcp::model::Tool;

use super::schema;

/// The definitions of the tools that need a session, kept from their first use.
///
/// rmcp asks for a tool's definition before each call over HTTP, and `#[tool_handler]` builds the
/// whole router to answer. Other tools are asked for each time, since a host can redefine those.
#[derive(Default)]
pub(super) struct Definitions(RwLock<HashMap<String, Tool>>);

impl Definitions {
    pub fn get(&self, tools: &impl ServerHandler, name: &str) -> Option<Tool> {
        let kept = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(tool) = kept.get(name) {
            return Some(tool.clone());
        }
        drop(kept);
        let mut tool = tools.get_tool(name)?;
        if schema::resolve_mark(&mut tool) {
            let mut kept = self.0.write().unwrap_or_else(PoisonError::into_inner);
            kept.insert(tool.name.to_string(), tool.clone());
        }
        Some(tool)
    }
}
