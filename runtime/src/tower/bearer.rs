use http::HeaderValue;

use crate::{Credential, Error, ErrorKind};

/// The `Authorization` value of RFC 6750, marked so that it is neither printed nor indexed by HPACK.
pub(super) fn header(credential: &Credential) -> Result<HeaderValue, Error> {
    // A token read from a file ends in a newline, and some editors start the file with a BOM.
    let token = credential.expose().trim_start_matches('\u{feff}').trim();
    let fault = if token.is_empty() {
        "is empty"
    } else if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        "has a space, a control character or a character outside ASCII in it"
    } else {
        let mut value = HeaderValue::try_from(["Bearer ", token].concat())
            .expect("visible ASCII is a valid header value");
        value.set_sensitive(true);
        return Ok(value);
    };
    let name = credential.name();
    let message = format!(
        "the secret of credential {name:?} {fault}, so it cannot be sent as a bearer token; \
         sign in again with the token alone"
    );
    Err(Error::new(ErrorKind::Encoding, message))
}
