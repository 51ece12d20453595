//! The conversation keys that hosts put in a request's `_meta`.

use rmcp::RoleServer;
use rmcp::service::RequestContext;
use serde_json::Value;

use crate::registry::Namespace;

#[derive(Clone, Copy)]
pub(super) struct Key {
    pub name: &'static str,
    pub namespace: Namespace,
    /// For a name so plain that another client could mean something else by it.
    only_from: Option<&'static str>,
}

impl Key {
    const fn new(name: &'static str, namespace: Namespace) -> Self {
        Self {
            name,
            namespace,
            only_from: None,
        }
    }
}

const KNOWN: [Key; 4] = [
    Key::new("openai/session", Namespace::ChatGpt),
    Key::new("vscode.conversationId", Namespace::VsCode),
    Key::new("agent-session-id", Namespace::Goose),
    Key {
        only_from: Some("codex-mcp-client"),
        ..Key::new("threadId", Namespace::Codex)
    },
];

/// The keys that a server reads.
#[derive(Clone, Copy, Default)]
pub(super) struct Keys {
    pub custom: Option<&'static str>,
}

impl Keys {
    pub fn find(self, request: &RequestContext<RoleServer>) -> Option<(Key, &Value)> {
        let custom = self.custom.map(|name| Key::new(name, Namespace::OtherHost));
        let is_from = |name| request.client_info().is_some_and(|info| info.name == name);
        custom.into_iter().chain(KNOWN).find_map(|key| {
            let value = request.meta.get(key.name)?;
            key.only_from.is_none_or(is_from).then_some((key, value))
        })
    }
}
