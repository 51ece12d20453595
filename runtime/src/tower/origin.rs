use std::fmt;
use std::sync::Arc;

use http::Uri;

use crate::{Error, ErrorKind};

/// A scheme, host and port (RFC 6454), spelled so that equal origins are equal strings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Origin(Arc<str>);

impl Origin {
    pub fn parse(url: &str) -> Result<Self, Error> {
        let uri = url.trim().parse().ok();
        uri.as_ref().and_then(Self::of).ok_or_else(|| {
            // The URL is not quoted: it may hold a password.
            let message = "the origin of a `CapabilityLayer` must be a URL with a scheme and a \
                           host, such as \"https://api.example.com\"";
            Error::new(ErrorKind::Encoding, message)
        })
    }

    fn of(uri: &Uri) -> Option<Self> {
        let scheme = uri.scheme_str()?;
        let default_port = match scheme {
            "http" => 80,
            "https" => 443,
            _ => return None,
        };
        let host = uri.host().filter(|host| !host.is_empty())?;
        // `Uri::port` does not tell a missing port from a malformed one.
        let host_and_port = uri.authority()?.as_str().rsplit('@').next()?;
        let port = match host_and_port.strip_prefix(host)? {
            "" | ":" => default_port,
            _ => uri.port_u16()?,
        };
        let host = host.to_ascii_lowercase();
        Some(Self(format!("{scheme}://{host}:{port}").into()))
    }

    pub fn admits(&self, uri: &Uri) -> bool {
        uri.authority().is_none() || Self::of(uri).as_ref() == Some(self)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
