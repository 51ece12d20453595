//! What the HTTP service refuses before any tool is looked at.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::{tool, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use session_scoped::{Run, Sessions, mcp, session_scoped};

use crate::support::{Era, Raw, listen, listen_with_users, notes_server};

#[tokio::test]
async fn a_request_without_a_usable_user_is_unauthorized() {
    let (server, sessions) = notes_server();
    let url = listen_with_users(&server).await;
    let unusable = ["Basic alice", "Bearer null", "Bearer 0", "Bearer ${USER}"];
    let headers = unusable.map(|value| vec![("authorization", value)]);
    for headers in headers.iter().chain([&Vec::new()]) {
        let sender = Raw::new(&url, headers);
        let start = sender.call("session_start", json!({}), Some(Era::Modern));
        for response in [start.await, sender.initialize().await] {
            assert_eq!(response.status(), 401);
            assert_eq!(response.headers()["www-authenticate"], "Bearer");
        }
    }
    assert_eq!(sessions.stats().sessions, 0);
}

#[tokio::test]
async fn a_web_page_is_forbidden_unless_it_is_allowed() {
    let (server, _) = notes_server();
    let strict = listen(server.clone().http().anonymous()).await;
    let widened = server.http().configure(|config| {
        let config = config.with_allowed_hosts(["app.example", "127.0.0.1"]);
        config.with_allowed_origins(["https://app.example:443"])
    });
    let widened = listen(widened.anonymous()).await;

    for (header, statuses) in [
        (("host", "127.0.0.1"), [200, 200]),
        (("host", "app.example"), [403, 200]),
        (("host", "rebound.example"), [403, 403]),
        (("origin", "https://app.example"), [403, 200]),
        (("origin", "null"), [403, 403]),
    ] {
        for (url, status) in [&strict, &widened].into_iter().zip(statuses) {
            let sender = Raw::new(url, &[header]);
            let start = sender.call("session_start", json!({}), Some(Era::Modern));
            assert_eq!(start.await.status(), status, "{header:?}");
            assert_eq!(sender.initialize().await.status(), status, "{header:?}");
        }
    }
}

#[tokio::test]
async fn by_default_a_protocol_session_is_no_conversation() {
    let url = listen(notes_server().0.http().anonymous()).await;
    let id = Raw::new(&url, &[]).open().await;
    let sender = Raw::new(&url, &[("mcp-session-id", &id)]);
    assert_eq!(
        sender.result("list", json!({}), None).await["isError"],
        true
    );
}

#[session_scoped]
struct Regional {}

#[derive(Deserialize, JsonSchema)]
struct Place {
    #[schemars(extend("x-mcp-header" = "Region"))]
    region: String,
}

#[session_scoped]
#[tool_router(server_handler)]
impl Regional {
    #[tool]
    async fn locate(&self, _: &Run, Parameters(place): Parameters<Place>) -> String {
        place.region
    }
}

#[tokio::test]
async fn an_argument_has_to_match_its_header() {
    let server = mcp::Server::new(Regional {}, Sessions::new());
    let url = listen(server.http().anonymous()).await;
    for (header, status) in [("south", 400), ("north", 200), ("south", 400)] {
        let sender = Raw::new(&url, &[("mcp-param-region", header)]);
        let call = sender.call("locate", json!({ "region": "north" }), Some(Era::Modern));
        assert_eq!(call.await.status(), status);
    }
}
