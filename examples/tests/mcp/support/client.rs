use std::ops::Deref;

use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, Implementation,
    ProgressNotificationParam, ProtocolVersion, Tool,
};
use rmcp::service::{NotificationContext, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{IntoTransport, StreamableHttpClientTransport};
use rmcp::{ClientHandler, ClientLifecycleMode, ClientServiceExt, Peer, RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::sync::watch;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Era {
    /// With `initialize` and, over HTTP, protocol sessions.
    Legacy,
    Modern,
}

impl Era {
    pub const BOTH: [Self; 2] = [Self::Legacy, Self::Modern];

    fn version(self) -> ProtocolVersion {
        match self {
            Self::Legacy => ProtocolVersion::V_2025_11_25,
            Self::Modern => ProtocolVersion::V_2026_07_28,
        }
    }
}

pub struct Client(RunningService<RoleClient, Host>);

struct Host {
    config: ClientConfig,
    progress: watch::Sender<Option<String>>,
}

impl ClientHandler for Host {
    fn get_info(&self) -> ClientConfig {
        self.config.clone()
    }

    async fn on_progress(
        &self,
        params: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        self.progress.send_replace(params.message);
    }
}

impl Client {
    pub async fn over<E, A>(
        transport: impl IntoTransport<RoleClient, E, A>,
        era: Era,
        name: &str,
    ) -> Self
    where
        E: std::error::Error + Send + Sync + 'static,
    {
        let config = ClientConfig::new(
            ClientCapabilities::default(),
            Implementation::new(name, "1"),
        );
        let host = Host {
            config: config.with_protocol_version(era.version()),
            progress: watch::Sender::new(None),
        };
        let mode = match era {
            Era::Legacy => ClientLifecycleMode::Initialize,
            Era::Modern => ClientLifecycleMode::Discover {
                preferred_versions: vec![era.version()],
            },
        };
        let client = host.serve_with_lifecycle(transport, mode).await.unwrap();
        assert_eq!(client.peer_info().unwrap().protocol_version, era.version());
        Self(client)
    }

    pub async fn http(url: &str, era: Era, token: Option<&str>) -> Self {
        let mut config = StreamableHttpClientTransportConfig::with_uri(url);
        config.auth_header = token.map(str::to_owned);
        let transport = StreamableHttpClientTransport::with_client(super::raw::http(), config);
        Self::over(transport, era, "test").await
    }

    pub async fn try_call(&self, params: Value) -> Result<Reply, ServiceError> {
        let params: CallToolRequestParams = serde_json::from_value(params).unwrap();
        self.call_tool(params).await.map(Reply)
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.call_with_meta(tool, arguments, json!({})).await
    }

    pub async fn call_with_meta(&self, tool: &str, arguments: Value, meta: Value) -> Reply {
        let params = json!({ "name": tool, "arguments": arguments, "_meta": meta });
        self.try_call(params).await.unwrap()
    }

    pub async fn call_in(&self, session: &str, tool: &str, mut arguments: Value) -> Reply {
        arguments["session"] = session.into();
        self.call(tool, arguments).await
    }

    pub async fn start(&self) -> String {
        let started = self.call("session_start", json!({})).await.json();
        started["session"].as_str().unwrap().to_owned()
    }

    pub async fn tool(&self, name: &str) -> Tool {
        let tools = self.list_all_tools().await.unwrap();
        tools.into_iter().find(|tool| tool.name == name).unwrap()
    }

    /// The message of the first progress notification.
    pub async fn progress(&self) -> String {
        let mut progress = self.0.service().progress.subscribe();
        let message = progress.wait_for(Option::is_some).await.unwrap();
        message.clone().unwrap()
    }

    pub async fn close(self) {
        self.0.cancel().await.unwrap();
    }
}

impl Deref for Client {
    type Target = Peer<RoleClient>;

    fn deref(&self) -> &Self::Target {
        self.0.peer()
    }
}

#[derive(Debug)]
pub struct Reply(CallToolResult);

impl Reply {
    pub fn is_error(&self) -> bool {
        self.0.is_error == Some(true)
    }

    fn content(&self) -> String {
        let blocks = self.0.content.iter();
        blocks
            .map(|block| &*block.as_text().unwrap().text)
            .collect()
    }

    #[track_caller]
    pub fn text(self) -> String {
        assert!(!self.is_error(), "{self:?}");
        self.content()
    }

    #[track_caller]
    pub fn json(self) -> Value {
        assert!(!self.is_error(), "{self:?}");
        self.0.structured_content.unwrap()
    }

    /// Asserts an `isError` result that has these words.
    #[track_caller]
    pub fn refused(&self, words: &str) -> &Self {
        assert!(
            self.is_error() && self.content().contains(words),
            "{self:?}"
        );
        self
    }
}
