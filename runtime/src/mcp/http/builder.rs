use http::request::Parts;
use rmcp::ServerHandler;
use rmcp::transport::streamable_http_server::StreamableHttpServerConfig;

use super::HttpService;
use crate::mcp::Server;

/// An HTTP service that has yet to be told who its users are. There is no default: finish with
/// [`authenticate`](Self::authenticate) or [`anonymous`](Self::anonymous).
///
/// It accepts only a loopback `Host`, and no request with an `Origin`. So a web page cannot reach a
/// local server, even by DNS rebinding. [`configure`](Self::configure) widens that.
#[derive(Debug)]
#[must_use = "call `authenticate` or `anonymous` to get the service"]
pub struct HttpBuilder<T> {
    server: Server<T>,
    config: StreamableHttpServerConfig,
}

impl<T: ServerHandler> HttpBuilder<T> {
    pub(in crate::mcp) fn new(server: Server<T>) -> Self {
        let config = StreamableHttpServerConfig::default().enforce_origin_validation();
        Self { server, config }
    }

    /// Changes rmcp's settings, such as the allowed hosts and origins.
    ///
    /// # Panics
    ///
    /// If it sets a `session_store`, which does not record whose a protocol session is. For several
    /// replicas, turn `legacy_session_mode` off.
    #[track_caller]
    pub fn configure(
        mut self,
        change: impl FnOnce(StreamableHttpServerConfig) -> StreamableHttpServerConfig,
    ) -> Self {
        self.config = change(self.config);
        assert!(
            self.config.session_store.is_none(),
            "a `session_store` would restore a protocol session for any user; \
             use `with_legacy_session_mode(false)`"
        );
        self
    }

    /// Binds sessions to the user id that `user` finds for a request.
    ///
    /// A request with no user, or with an [unusable id](crate::IntoId), gets 401. Verify tokens in a
    /// middleware if that has to wait, and read its result here from `Parts::extensions`.
    pub fn authenticate(
        self,
        user: impl Fn(&Parts) -> Option<String> + Send + Sync + 'static,
    ) -> HttpService<T> {
        HttpService::new(self.server, self.config, Some(Box::new(user)))
    }

    /// Serves anyone. A handle is then all it takes to use a session, and conversation keys, which
    /// can be guessed, are ignored.
    pub fn anonymous(self) -> HttpService<T> {
        HttpService::new(self.server, self.config, None)
    }
}
