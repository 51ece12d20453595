use std::fmt;
use std::sync::Arc;

use rmcp::model::Tool;
use rmcp::service::{RunningService, ServerInitializeError};
use rmcp::transport::IntoTransport;
use rmcp::{RoleServer, ServerHandler, Service, ServiceExt};

use super::caller::Identity;
use super::conversation::Keys;
use super::definitions::Definitions;
use super::handler::Handler;
use super::{HttpBuilder, life_cycle};
use crate::Sessions;

/// Serves one tool value to every client, and finds the session of each call.
///
/// A call's session is the first of these that it has. If that one is unusable, the call is refused.
///
/// 1. The `session` argument, a handle from `session_start`.
/// 2. The host's conversation key in `_meta`. Over HTTP, only an authenticated user's counts.
/// 3. The connection, under [`connection_is_session`](Self::connection_is_session).
///
/// It is no [`ServerHandler`], so it cannot go into rmcp's factory, which would build the tools
/// afresh for each request. Clones serve the same tool value.
#[must_use]
pub struct Server<T> {
    pub(super) shared: Arc<Shared<T>>,
    pub(super) keys: Keys,
    pub(super) connection_is_session: bool,
}

pub(super) struct Shared<T> {
    pub tools: T,
    pub sessions: Sessions,
    pub life_cycle: [Tool; 2],
    pub definitions: Definitions,
}

impl<T: ServerHandler> Server<T> {
    /// Takes over `tools`, whose state lives in `sessions`.
    ///
    /// # Panics
    ///
    /// If a tool is called `session_start` or `session_end`, or if one that takes a `&Run` or a
    /// `&Session` has a `session` argument of its own.
    #[track_caller]
    pub fn new(tools: T, sessions: Sessions) -> Self {
        let life_cycle = life_cycle::tools(sessions.registry().stated_limits());
        for Tool { name, .. } in &life_cycle {
            // This builds the router if nothing has yet, which checks the arguments.
            let taken = tools.get_tool(name).is_some();
            assert!(!taken, "{}", life_cycle::collision(name));
        }
        Self {
            shared: Arc::new(Shared {
                tools,
                sessions,
                life_cycle,
                definitions: Definitions::default(),
            }),
            keys: Keys::default(),
            connection_is_session: false,
        }
    }

    /// Gives a call that names no session the session of its connection, which ends with it.
    ///
    /// Use it only if each client opens a connection for each conversation. Over HTTP, a connection
    /// is a protocol session that this server issued to this user, so clients of 2026-07-28 or later
    /// have none.
    pub fn connection_is_session(mut self) -> Self {
        self.connection_is_session = true;
        self
    }

    /// Reads one more host's conversation key from `_meta`, ahead of the known ones.
    pub fn conversation_key(mut self, key: &'static str) -> Self {
        self.keys.custom = Some(key);
        self
    }

    /// Serves one trusted client, usually over `rmcp::transport::stdio()`. Its sessions have no user.
    ///
    /// # Errors
    ///
    /// As for [`ServiceExt::serve`].
    pub async fn serve<E, A>(
        self,
        transport: impl IntoTransport<RoleServer, E, A>,
    ) -> Result<RunningService<RoleServer, impl Service<RoleServer>>, ServerInitializeError>
    where
        E: std::error::Error + Send + Sync + 'static,
    {
        let identity = Identity::Anonymous(self.shared.sessions.clone());
        Handler::direct(self, &identity).serve(transport).await
    }

    /// [`serve`](Self::serve), with every session bound to `user`.
    ///
    /// # Errors
    ///
    /// As for [`ServiceExt::serve`].
    ///
    /// # Panics
    ///
    /// If `user` comes from another registry than this server's.
    pub async fn serve_as<E, A>(
        self,
        user: crate::User,
        transport: impl IntoTransport<RoleServer, E, A>,
    ) -> Result<RunningService<RoleServer, impl Service<RoleServer>>, ServerInitializeError>
    where
        E: std::error::Error + Send + Sync + 'static,
    {
        assert!(
            Arc::ptr_eq(user.space().registry, self.shared.sessions.registry()),
            "the user must come from the `Sessions` that the server was given"
        );
        Handler::direct(self, &Identity::User(user))
            .serve(transport)
            .await
    }

    /// Starts a streamable HTTP service. The next step says who its users are.
    pub fn http(self) -> HttpBuilder<T> {
        HttpBuilder::new(self)
    }
}

impl<T> Clone for Server<T> {
    fn clone(&self) -> Self {
        Self {
            shared: Arc::clone(&self.shared),
            ..*self
        }
    }
}

impl<T> fmt::Debug for Server<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("sessions", &self.shared.sessions)
            .field("connection_is_session", &self.connection_is_session)
            .finish_non_exhaustive()
    }
}
