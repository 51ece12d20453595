//! A lean client: one keep-alive connection for one conversation, with no MCP library.

use axum::http::{HeaderValue, Request};
use http_body_util::BodyExt;
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpStream;

pub const LEGACY: &str = "2025-11-25";
pub const MODERN: &str = "2026-07-28";

pub struct Connection {
    sender: SendRequest<String>,
    version: &'static str,
    protocol_session: Option<HeaderValue>,
    requests: u64,
}

impl Connection {
    pub async fn open(port: u16, version: &'static str) -> Self {
        let stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let (sender, driver) = handshake(TokioIo::new(stream)).await.unwrap();
        tokio::spawn(driver);
        let mut connection = Self {
            sender,
            version,
            protocol_session: None,
            requests: 0,
        };
        if version == LEGACY {
            let client = json!({ "name": "benchmark", "version": "1" });
            let params =
                json!({ "protocolVersion": LEGACY, "capabilities": {}, "clientInfo": client });
            let initialize =
                json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params });
            let initialized = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
            for message in [initialize, initialized] {
                connection.post(None, message.to_string()).await;
            }
        }
        connection
    }

    /// The JSON text of a call's `params`, to send again and again.
    pub fn params(&self, tool: &str, arguments: &Value) -> String {
        let mut params = json!({ "name": tool, "arguments": arguments });
        if self.version == MODERN {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        params.to_string()
    }

    /// Gives the response's body.
    pub async fn call(&mut self, tool: &str, params: &str) -> String {
        self.requests += 1;
        let id = self.requests;
        let body =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{params}}}"#);
        self.post(Some(tool), body).await
    }

    /// Calls a tool that makes a session, and gives the one member of its result.
    pub async fn mint(&mut self, tool: &str) -> Value {
        let body = self.call(tool, &self.params(tool, &json!({}))).await;
        let json = body.find('{').map(|start| &body[start..]);
        let mut messages = serde_json::Deserializer::from_str(json.expect(&body)).into_iter();
        let message: Value = messages.next().unwrap().unwrap();
        let result = message["result"]["structuredContent"].as_object();
        result.expect(&body).values().next().unwrap().clone()
    }

    async fn post(&mut self, tool: Option<&str>, body: String) -> String {
        let mut request = Request::post("/mcp")
            .header("host", "127.0.0.1")
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json")
            .header("mcp-protocol-version", self.version);
        if let Some(tool) = tool {
            request = request
                .header("mcp-method", "tools/call")
                .header("mcp-name", tool);
        }
        if let Some(id) = &self.protocol_session {
            request = request.header("mcp-session-id", id);
        }
        self.sender.ready().await.unwrap();
        let response = self.sender.send_request(request.body(body).unwrap());
        let (mut head, body) = response.await.unwrap().into_parts();
        if self.protocol_session.is_none() {
            self.protocol_session = head.headers.remove("mcp-session-id");
        }
        let body = String::from_utf8(body.collect().await.unwrap().to_bytes().into()).unwrap();
        assert!(head.status.is_success(), "{}: {body}", head.status);
        body
    }
}
