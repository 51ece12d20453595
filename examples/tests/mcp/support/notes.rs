//! The tools that most tests serve.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use session_scoped::{Error, Run, Session, session_scoped};

use super::Client;

#[session_scoped]
#[derive(Clone, Default)]
pub struct Notes {
    /// How many bodies of `add` have started.
    #[shared]
    pub adds: Arc<AtomicUsize>,
    #[session]
    items: Vec<String>,
    #[user]
    visits: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Note {
    text: String,
}

#[derive(JsonSchema, Serialize)]
struct List {
    notes: Vec<String>,
}

#[session_scoped]
#[tool_router(server_handler)]
impl Notes {
    #[tool]
    async fn add(&mut self, run: &Run, Parameters(note): Parameters<Note>) -> String {
        self.adds.fetch_add(1, SeqCst);
        // Another call that ran in this gap would lose its note.
        let mut notes = self.items.clone();
        tokio::task::yield_now().await;
        notes.push(note.text);
        self.items = notes;
        self.items.len().to_string()
    }

    #[tool]
    async fn list(&self, run: &Run) -> Json<List> {
        let notes = self.items.clone();
        Json(List { notes })
    }

    #[tool]
    async fn visit(&mut self, run: &Run) -> String {
        self.visits += 1;
        self.visits.to_string()
    }

    #[tool]
    async fn reset(&self, session: &Session) -> Result<(), Error> {
        session.clear().await.map(drop)
    }
}

impl Client {
    pub async fn add(&self, session: &str, text: &str) -> String {
        let reply = self.call_in(session, "add", json!({ "text": text })).await;
        reply.text()
    }

    pub async fn notes(&self, session: &str) -> Value {
        self.call_in(session, "list", json!({})).await.json()["notes"].take()
    }
}
