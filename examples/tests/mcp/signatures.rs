//! The ways to write a tool, and what each sends.

use std::sync::Arc;

use rmcp::handler::server::tool::{IntoCallToolResult, ToolName};
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::{
    CallToolResponse, CallToolResult, ContentBlock, ErrorCode, JsonObject, MetaObject, object,
};
use rmcp::{ErrorData, ServerHandler, ServiceError, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use session_scoped::{Credential, Error, ErrorKind, Run, Session, Sessions, mcp, session_scoped};

use crate::support::{Client, Era, Link, connect, every_way};

#[session_scoped]
#[derive(Default)]
struct Counter<const STEP: u64> {
    #[session]
    count: u64,
}

#[derive(Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
struct Count {
    count: u64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind", deny_unknown_fields)]
#[schemars(extend("type" = "object"))]
enum Change {
    Set { count: u64 },
}

/// Knows nothing of the library's errors.
struct Own;

impl IntoCallToolResult for Own {
    fn into_call_tool_result(self) -> Result<CallToolResponse, ErrorData> {
        Err(ErrorData::invalid_request("own", None))
    }
}

fn own_meta() -> MetaObject {
    MetaObject(object(json!({ "example.com/cost": 1 })))
}

#[session_scoped]
#[tool_router]
impl<const STEP: u64> Counter<STEP> {
    /// Counts.
    #[tool]
    async fn text(&mut self, run: &Run) -> String {
        self.step();
        if self.count > 100 {
            return "many".into();
        }
        format!("{}", self.count)
    }

    #[helper]
    fn step(&mut self) {
        self.count += STEP;
    }

    #[tool(name = "renamed", description = "Sets.", meta = own_meta(), annotations(read_only_hint = false))]
    async fn set(&mut self, Parameters(new): Parameters<Count>, run: &Run) {
        self.count = new.count;
    }

    #[tool]
    async fn change(&mut self, run: &Run, Parameters(change): Parameters<Change>) {
        let Change::Set { count } = change;
        self.count = count;
    }

    #[tool]
    async fn json(&self, _: &Run) -> Json<Count> {
        Json(Count { count: self.count })
    }

    #[tool]
    async fn fallible_json(&self, run: &Run) -> Result<Json<Count>, String> {
        let count = self.count.checked_sub(1).ok_or("nothing is counted")?;
        Ok(Json(Count { count }))
    }

    #[tool]
    async fn fetch(&self, run: &Run) -> Result<CallToolResult, ErrorData> {
        let capability = run.capability("api")?;
        let secret = capability.call(async |c| Ok::<_, Error>(c.expose().to_owned()));
        Ok(CallToolResult::success(vec![ContentBlock::text(
            secret.await?,
        )]))
    }

    #[tool]
    async fn invalid(&self, run: &Run) -> Result<CallToolResult, ErrorData> {
        Err(ErrorData::invalid_params(self.count.to_string(), None))
    }

    #[tool]
    async fn login(&self, session: &Session) -> Result<(), Own> {
        let run = session.rotate(Credential::new("api", "key")).await;
        run.map(drop).map_err(|_| Own)
    }

    #[tool]
    async fn overtaken(&self, run: &Run, session: &Session) -> String {
        session.revoke().await.unwrap();
        format!("{} is from the old account", self.count)
    }

    #[tool(input_schema = Arc::new(object(json!({ "type": "object" }))))]
    #[expect(clippy::needless_pass_by_value, reason = "they are extractors")]
    fn r#type(name: ToolName, run: &Run, arguments: JsonObject) -> String {
        format!("{} {} {}", name.0, run.is_live(), json!(arguments))
    }

    #[cfg(any())]
    #[tool]
    async fn absent(&self, run: &Run) -> Absent {}

    #[tool]
    async fn stateless(&self, arguments: JsonObject) -> String {
        json!(arguments).to_string()
    }
}

#[tool_handler]
impl<const STEP: u64> ServerHandler for Counter<STEP> {}

async fn client(link: Link, era: Era) -> (Client, String) {
    let server = mcp::Server::new(Counter::<2>::default(), Sessions::new());
    let client = connect(&server, link, era).await;
    let session = client.start().await;
    (client, session)
}

#[tokio::test]
async fn a_tool_is_a_method_that_a_test_can_call() {
    let (tools, sessions) = (Counter::<1>::default(), Sessions::new());
    let session = sessions.open("test").await.unwrap();
    let run = session.run().await.unwrap();
    assert_eq!(tools.text(&run).await.unwrap(), "1");
    tools
        .set(Parameters(Count { count: 100 }), &run)
        .await
        .unwrap();
    assert_eq!(tools.text(&run).await.unwrap(), "many");
    assert_eq!(
        tools.fallible_json(&run).await.unwrap().0,
        Count { count: 100 }
    );
    assert_eq!(Counter::<1>::set_tool_attr().name, "renamed");

    session.end().await.unwrap();
    assert_eq!(tools.text(&run).await.unwrap_err().kind(), ErrorKind::Stale);
}

#[tokio::test]
async fn results_are_sent_as_rmcp_sends_them() {
    for (link, era) in every_way() {
        let (client, session) = client(link, era).await;
        let call = |tool, arguments| client.call_in(&session, tool, arguments);
        call("fallible_json", json!({}))
            .await
            .refused("nothing is counted");
        assert_eq!(call("text", json!({})).await.text(), "2");
        assert_eq!(call("renamed", json!({ "count": 7 })).await.text(), "");
        assert_eq!(call("json", json!({})).await.json(), json!({ "count": 7 }));
        call("change", json!({ "kind": "Set", "count": 9 }))
            .await
            .text();
        assert_eq!(
            call("fallible_json", json!({})).await.json(),
            json!({ "count": 8 })
        );
        call("renamed", json!({}))
            .await
            .refused("missing field `count`");
        assert_eq!(
            call("type", json!({ "a": 1 })).await.text(),
            r#"type true {"a":1}"#
        );

        let params = json!({ "name": "invalid", "arguments": { "session": session } });
        let Err(ServiceError::McpError(error)) = client.try_call(params).await else {
            panic!("a tool's own `ErrorData` is a protocol error");
        };
        assert_eq!(
            (error.code, &*error.message),
            (ErrorCode::INVALID_PARAMS, "9")
        );
    }
}

#[tokio::test]
async fn library_errors_are_error_results_whatever_the_return_type() {
    for (link, era) in every_way() {
        let (client, session) = client(link, era).await;
        for tool in ["text", "json", "fallible_json", "fetch", "login", "type"] {
            client
                .call(tool, json!({}))
                .await
                .refused("call `session_start`");
        }
        let call = |tool| client.call_in(&session, tool, json!({}));
        call("fetch").await.refused("sign in first");
        call("login").await.text();
        assert_eq!(call("fetch").await.text(), "key");
        call("overtaken").await.refused("signed out");
        call("fetch").await.refused("sign in first");
    }
}

#[tokio::test]
async fn a_tool_keeps_its_definition_and_gains_the_argument() {
    for era in Era::BOTH {
        let (client, _) = client(Link::Stream, era).await;
        for tool in client.list_all_tools().await.unwrap() {
            let argument = &json!(tool.input_schema)["properties"]["session"];
            let has_session = !["stateless", "session_start"].contains(&&*tool.name);
            assert_eq!(argument["type"] == "string", has_session, "{tool:?}");
            assert_eq!(tool.meta, (tool.name == "renamed").then(own_meta));
        }
        assert_eq!(client.tool("text").await.description.unwrap(), "Counts.");
        let set = json!(client.tool("renamed").await);
        assert_eq!(set["description"], "Sets.");
        assert_eq!(set["annotations"]["readOnlyHint"], false);
        assert_eq!(set["inputSchema"]["required"], json!(["count"]));

        let variant = &json!(client.tool("change").await.input_schema)["oneOf"][0];
        assert_eq!(variant["additionalProperties"], false);
        assert_eq!(variant["properties"]["session"]["type"], "string");

        for (tool, field) in [
            ("json", "count"),
            ("fallible_json", "count"),
            ("session_start", "session"),
        ] {
            let schema = json!(client.tool(tool).await.output_schema);
            assert_eq!(schema["required"], json!([field]));
        }
    }
}

#[tokio::test]
async fn a_tool_without_a_run_gets_its_arguments_untouched() {
    let (client, _) = client(Link::Stream, Era::Modern).await;
    let reply = client.call("stateless", json!({ "session": 3 })).await;
    assert_eq!(reply.text(), r#"{"session":3}"#);
}
