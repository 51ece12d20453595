//! What rmcp talks to: the user's handler, with sessions added to its tools.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rmcp::handler::server::tool::IntoCallToolResult;
#[expect(deprecated, reason = "older clients still set the log level")]
use rmcp::model::SetLevelRequestParams;
use rmcp::model::{self, CallToolRequestParams, InitializeRequestParams, InitializeResult};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::caller::{Caller, Identity};
use super::connection::Connection;
use super::http::Visit;
use super::refusal::{self, Reply};
use super::{Server, life_cycle, schema};

type Request = RequestContext<RoleServer>;
type Notification = NotificationContext<RoleServer>;

/// Serves one connection or, over stateless HTTP, one request.
pub(super) struct Handler<T> {
    server: Server<T>,
    client: Client,
    connection: OnceLock<Arc<Connection>>,
}

enum Client {
    /// Trusted, and the same for every request.
    Direct(Identity),
    /// Each request says who it is from.
    Http { initialize: OnceLock<Arc<Visit>> },
}

impl<T> Handler<T> {
    pub fn direct(server: Server<T>, identity: &Identity) -> Self {
        let handler = Self::new(server, Client::Direct(identity.clone()));
        handler.connect(identity);
        handler
    }

    pub fn http(server: Server<T>) -> Self {
        let initialize = OnceLock::new();
        Self::new(server, Client::Http { initialize })
    }

    fn new(server: Server<T>, client: Client) -> Self {
        Self {
            server,
            client,
            connection: OnceLock::new(),
        }
    }

    fn tools(&self) -> &T {
        &self.server.shared.tools
    }

    fn connect(&self, identity: &Identity) {
        if self.server.connection_is_session {
            self.connection
                .get_or_init(|| Arc::new(Connection::new(identity.clone())));
        }
    }

    fn caller(&self, request: &Request) -> Result<Caller, ErrorData> {
        let (identity, is_trusted) = match &self.client {
            Client::Direct(identity) => (identity, true),
            Client::Http { .. } => {
                let identity = &Visit::of(request)?.identity;
                (identity, matches!(identity, Identity::User(_)))
            }
        };
        Ok(Caller {
            identity: identity.clone(),
            keys: is_trusted.then_some(self.server.keys),
            connection: self.connection.get().cloned(),
        })
    }
}

macro_rules! forward_requests {
    ($($name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        fn $name(
            &self,
            $($argument: $type),*
        ) -> impl Future<Output = Result<$output, ErrorData>> + Send + '_ {
            self.tools().$name($($argument),*)
        }
    )*};
}

macro_rules! forward_notifications {
    ($($name:ident($($argument:ident: $type:ty)?);)*) => {$(
        fn $name(
            &self,
            $($argument: $type,)?
            context: Notification,
        ) -> impl Future<Output = ()> + Send + '_ {
            self.tools().$name($($argument,)? context)
        }
    )*};
}

// A method that rmcp adds would otherwise get its default, and not the user's.
#[deny(clippy::missing_trait_methods)]
#[expect(deprecated, reason = "older clients still send these")]
impl<T: ServerHandler> ServerHandler for Handler<T> {
    async fn initialize(
        &self,
        params: InitializeRequestParams,
        request: Request,
    ) -> Result<InitializeResult, ErrorData> {
        // A stateless request gets a handler of its own. So only requests of the protocol session
        // that starts here can meet this connection, whatever header they carry.
        if let Client::Http { initialize } = &self.client {
            let visit = Visit::of(&request)?;
            self.connect(&initialize.get_or_init(|| Arc::clone(visit)).identity);
        }
        self.tools().initialize(params, request).await
    }

    async fn call_tool(&self, call: CallToolRequestParams, mut request: Request) -> Reply {
        let caller = self.caller(&request)?;
        // rmcp moves this future several times for each call, so the rare branches are boxed.
        let result = match &*call.name {
            life_cycle::START => Box::pin(life_cycle::start(caller)).await,
            life_cycle::END => Box::pin(life_cycle::end(caller, call, &request)).await,
            _ => {
                request.extensions.insert(caller);
                let reply = self.tools().call_tool(call, request).await;
                return reply.or_else(refusal::surface);
            }
        };
        result.into_call_tool_result()
    }

    async fn list_tools(
        &self,
        page: Option<model::PaginatedRequestParams>,
        request: Request,
    ) -> Result<model::ListToolsResult, ErrorData> {
        let is_first_page = page.as_ref().is_none_or(|page| page.cursor.is_none());
        let mut list = self.tools().list_tools(page, request).await?;
        let added = &self.server.shared.life_cycle;
        for tool in &mut list.tools {
            // A handler with no `get_tool`, or whose tools change, gets past the check at start-up.
            if added.iter().any(|added| added.name == tool.name) {
                let message = life_cycle::collision(&tool.name);
                return Err(ErrorData::internal_error(message, None));
            }
            schema::resolve_mark(tool);
        }
        if is_first_page {
            list.tools.splice(..0, added.iter().cloned());
        }
        Ok(list)
    }

    /// rmcp asks only to check `Mcp-Param-*` headers, which the two added tools do not use.
    fn get_tool(&self, name: &str) -> Option<model::Tool> {
        self.server.shared.definitions.get(self.tools(), name)
    }

    fn get_info(&self) -> model::ServerConfig {
        self.tools().get_info()
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [model::ProtocolVersion]> {
        self.tools().supported_protocol_versions()
    }

    fn negotiate_initialize(
        &self,
        params: &InitializeRequestParams,
    ) -> Result<InitializeResult, ErrorData> {
        self.tools().negotiate_initialize(params)
    }

    fn accepted_subscription_filter(
        &self,
        requested: &model::SubscriptionFilter,
    ) -> Option<model::SubscriptionFilter> {
        self.tools().accepted_subscription_filter(requested)
    }

    forward_requests! {
        ping(request: Request) -> ();
        discover(request: Request) -> model::DiscoverResult;
        complete(params: model::CompleteRequestParams, request: Request) -> model::CompleteResult;
        set_level(params: SetLevelRequestParams, request: Request) -> ();
        get_prompt(params: model::GetPromptRequestParams, request: Request) -> model::GetPromptResponse;
        list_prompts(page: Option<model::PaginatedRequestParams>, request: Request) -> model::ListPromptsResult;
        list_resources(page: Option<model::PaginatedRequestParams>, request: Request) -> model::ListResourcesResult;
        list_resource_templates(page: Option<model::PaginatedRequestParams>, request: Request) -> model::ListResourceTemplatesResult;
        read_resource(params: model::ReadResourceRequestParams, request: Request) -> model::ReadResourceResponse;
        read_resource_directory(params: model::ReadResourceDirectoryRequestParams, request: Request) -> model::ReadResourceDirectoryResult;
        listen(subscription: SubscriptionContext) -> ();
        subscribe(params: model::SubscribeRequestParams, request: Request) -> ();
        unsubscribe(params: model::UnsubscribeRequestParams, request: Request) -> ();
        get_task(params: model::GetTaskParams, request: Request) -> model::GetTaskResult;
        update_task(params: model::UpdateTaskParams, request: Request) -> ();
        cancel_task(params: model::CancelTaskParams, request: Request) -> ();
        list_skills(page: Option<model::PaginatedRequestParams>, request: Request) -> model::ListSkillsResult;
        get_skill(params: model::GetSkillRequestParams, request: Request) -> model::GetSkillResult;
        on_custom_request(custom: model::CustomRequest, request: Request) -> model::CustomResult;
    }

    forward_notifications! {
        on_initialized();
        on_cancelled(params: model::CancelledNotificationParam);
        on_progress(params: model::ProgressNotificationParam);
        on_roots_list_changed();
        on_custom_notification(custom: model::CustomNotification);
    }
}
