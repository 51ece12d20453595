//! The rest of a server works as it does on plain rmcp.

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, GetPromptRequestParams, ProgressNotificationParam,
    PromptMessage, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    ResourceContents, Role, object,
};
use rmcp::service::{PeerRequestOptions, RequestContext};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, prompt, prompt_handler, prompt_router, tool,
    tool_handler, tool_router,
};
use serde_json::json;
use session_scoped::{Run, Sessions, mcp, session_scoped};

use crate::support::{connect, every_way};

#[session_scoped]
#[derive(Default)]
struct Builder {
    #[session]
    log: Vec<String>,
}

#[session_scoped]
#[tool_router]
#[prompt_router]
impl Builder {
    #[tool]
    async fn build(&mut self, run: &Run, request: RequestContext<RoleServer>) {
        self.log.push("started".into());
        let token = request.meta.get_progress_token().unwrap();
        let progress = ProgressNotificationParam::new(token, 0.5).with_message("halfway");
        request.peer.notify_progress(progress).await.unwrap();
        request.ct.cancelled().await;
        self.log.push("cancelled".into());
    }

    #[tool]
    async fn log(&self, run: &Run) -> String {
        self.log.join(", ")
    }

    #[prompt]
    async fn greeting(&self) -> Vec<PromptMessage> {
        vec![PromptMessage::new_text(Role::User, "hello")]
    }
}

#[tool_handler(name = "builder", instructions = "Build things.")]
#[prompt_handler]
impl ServerHandler for Builder {
    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        Ok(ReadResourceResult::new(vec![ResourceContents::text("manual", params.uri)]).into())
    }
}

#[tokio::test]
async fn information_prompts_and_resources() {
    let server = mcp::Server::new(Builder::default(), Sessions::new());
    for (link, era) in every_way() {
        let client = connect(&server, link, era).await;
        let instructions = client.peer_info().unwrap().instructions.clone();
        assert_eq!(instructions.unwrap(), "Build things.");
        assert_eq!(client.list_all_prompts().await.unwrap()[0].name, "greeting");
        let prompt = client
            .get_prompt(GetPromptRequestParams::new("greeting"))
            .await;
        assert_eq!(
            json!(prompt.unwrap())["messages"][0]["content"]["text"],
            "hello"
        );
        let resource = client
            .read_resource(ReadResourceRequestParams::new("docs://manual"))
            .await;
        assert_eq!(json!(resource.unwrap())["contents"][0]["text"], "manual");
    }
}

#[tokio::test]
async fn progress_and_cancellation() {
    let server = mcp::Server::new(Builder::default(), Sessions::new());
    for (link, era) in every_way() {
        let client = connect(&server, link, era).await;
        let session = client.start().await;
        let arguments = object(json!({ "session": session }));
        let call =
            CallToolRequest::new(CallToolRequestParams::new("build").with_arguments(arguments));
        let call = client.send_cancellable_request(call.into(), PeerRequestOptions::no_options());
        let call = call.await.unwrap();

        assert_eq!(client.progress().await, "halfway");
        call.cancel(None).await.unwrap();
        let log = client.call_in(&session, "log", json!({})).await;
        assert_eq!(log.text(), "started, cancelled");
    }
}
