//! HTTP requests that a well-behaved client would not send.

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use super::Era;

pub fn http() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

pub struct Raw<'a> {
    pub url: &'a str,
    pub headers: Vec<(&'static str, &'a str)>,
}

impl<'a> Raw<'a> {
    pub fn new(url: &'a str, headers: &[(&'static str, &'a str)]) -> Self {
        let headers = headers.to_vec();
        Self { url, headers }
    }

    pub fn request(&self, method: Method) -> RequestBuilder {
        let request = http().request(method, self.url);
        let request = request.header("accept", "application/json, text/event-stream");
        let add = |request: RequestBuilder, &(name, value): &(_, _)| request.header(name, value);
        self.headers.iter().fold(request, add)
    }

    fn post(&self, method: &str, params: &Value) -> RequestBuilder {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let request = self.request(Method::POST).body(message.to_string());
        request.header("content-type", "application/json")
    }

    pub async fn initialize(&self) -> Response {
        let params = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": { "name": "raw", "version": "1" },
        });
        self.post("initialize", &params).send().await.unwrap()
    }

    /// Gives the `Mcp-Session-Id` of a new protocol session.
    pub async fn open(&self) -> String {
        let response = self.initialize().await;
        let id = response.headers()["mcp-session-id"].to_str().unwrap();
        id.to_owned()
    }

    /// Calls `tool`. `inline` puts that era's version in `_meta`, which makes the call stateless.
    pub async fn call(&self, tool: &str, arguments: Value, inline: Option<Era>) -> Response {
        let mut params = json!({ "name": tool, "arguments": arguments });
        let version = match inline {
            Some(Era::Modern) => "2026-07-28",
            _ => "2025-11-25",
        };
        if inline.is_some() {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": version,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": { "name": "raw", "version": "1" },
            });
        }
        let request = self.post("tools/call", &params);
        let request = request.header("mcp-protocol-version", version);
        let request = request.header("mcp-method", "tools/call");
        request.header("mcp-name", tool).send().await.unwrap()
    }

    /// The result of a [`call`](Self::call).
    pub async fn result(&self, tool: &str, arguments: Value, inline: Option<Era>) -> Value {
        let body = self
            .call(tool, arguments, inline)
            .await
            .text()
            .await
            .unwrap();
        let events = body.lines().filter_map(|line| line.strip_prefix("data:"));
        let mut messages = events.filter_map(|data| serde_json::from_str::<Value>(data).ok());
        let result = messages.find_map(|message| message.get("result").cloned());
        result.unwrap_or_else(|| panic!("no result in {body}"))
    }
}
