//! Mistakes in setting a server up.

use std::sync::Arc;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{ListToolsResult, PaginatedRequestParams, Tool, object};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use session_scoped::{Run, Sessions, mcp, session_scoped};

use crate::support::{Client, Era, Link, Notes, connect, notes_server};

#[derive(Deserialize, JsonSchema)]
struct Talk {
    #[serde(rename = "session")]
    title: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(extend("type" = "object"))]
enum Event {
    Talk(Talk),
}

/// Only the top level can collide.
#[derive(Deserialize, JsonSchema)]
struct Day {
    first: Talk,
}

macro_rules! serve {
    ($options:tt, $arguments:ty, $title:expr) => {{
        #[session_scoped]
        struct Agenda {}

        #[session_scoped]
        #[tool_router(server_handler)]
        impl Agenda {
            #[tool $options]
            async fn book(&self, _: &Run, arguments: Parameters<$arguments>) -> String {
                let title: fn($arguments) -> String = $title;
                title(arguments.0)
            }
        }
        mcp::Server::new(Agenda {}, Sessions::new())
    }};
}

#[test]
#[should_panic = "the tool `book` has an argument `session`"]
fn an_argument_called_session_is_refused() {
    _ = serve!((), Talk, |talk| talk.title);
}

#[test]
#[should_panic = "the tool `book` has an argument `session`"]
fn so_is_one_in_a_variant() {
    _ = serve!((), Event, |Event::Talk(talk)| talk.title);
}

#[test]
#[should_panic = "the tool `book` has an argument `session`"]
fn so_is_one_in_a_handwritten_schema() {
    _ = serve!(
        (input_schema = object(json!({ "properties": { "session": {} } }))),
        Day,
        |day| day.first.title
    );
}

#[tokio::test]
async fn a_nested_one_is_not() {
    let server = serve!((), Day, |day| day.first.title);
    let client = connect(&server, Link::Stream, Era::Modern).await;
    let day = json!({ "first": { "session": "keynote" } });
    assert_eq!(
        client
            .call_in(&client.start().await, "book", day)
            .await
            .text(),
        "keynote"
    );
}

#[test]
#[should_panic = "the server adds a tool `session_start` itself"]
fn a_tool_called_session_start_is_refused() {
    _ = serve!((name = "session_start"), Day, |day| day.first.title);
}

#[test]
#[should_panic = "the server adds a tool `session_end` itself"]
fn a_tool_called_session_end_is_refused() {
    _ = serve!((name = "session_end"), Day, |day| day.first.title);
}

/// Lists one tool a page, and has no `get_tool`.
struct Paged(&'static str);

impl ServerHandler for Paged {
    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let is_first = page.and_then(|page| page.cursor).is_none();
        let name = if is_first { "first" } else { self.0 };
        let mut list = ListToolsResult::with_all_items(vec![Tool::new(name, "", Arc::default())]);
        list.next_cursor = is_first.then(|| "2".to_owned());
        Ok(list)
    }
}

#[tokio::test]
async fn a_handwritten_list_gets_the_two_tools_once_and_is_checked_too() {
    let list = async |second| {
        let server = mcp::Server::new(Paged(second), Sessions::new());
        connect(&server, Link::Stream, Era::Legacy)
            .await
            .list_all_tools()
            .await
    };
    let tools = list("second").await.unwrap();
    let names: Vec<_> = tools.iter().map(|tool| &tool.name).collect();
    assert_eq!(names, ["session_start", "session_end", "first", "second"]);
    let error = list("session_end").await.unwrap_err().to_string();
    assert!(error.contains("rename yours"), "{error}");
}

#[tokio::test]
async fn tools_that_bypass_the_server_do_not_run() {
    let (near, far) = tokio::io::duplex(1 << 16);
    tokio::spawn(async { Notes::default().serve(far).await.unwrap().waiting().await });
    let client = Client::over(near, Era::Modern, "test").await;
    client
        .call("list", json!({}))
        .await
        .refused("session_scoped::mcp::Server");
}

#[tokio::test]
#[should_panic = "the user must come from the `Sessions` that the server was given"]
async fn a_user_of_another_registry_is_refused() {
    let stranger = Sessions::new().user("alice").unwrap();
    _ = notes_server()
        .0
        .serve_as(stranger, tokio::io::duplex(1).0)
        .await;
}
