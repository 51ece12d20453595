use std::fmt::{Debug, Display};
use std::hash::Hash;

use session_scoped::{
    Builder, Capability, Child, Credential, Dropped, Error, Key, Run, Scoped, Session, Sessions,
    Stats, Turn, User,
};
use static_assertions::{assert_impl_all, assert_not_impl_any};

assert_impl_all!(Sessions: Clone, Debug, Default, Send, Sync);
assert_impl_all!(Builder: Clone, Debug, Send, Sync);
assert_impl_all!(User: Clone, Debug, Send, Sync);
assert_impl_all!(Session: Clone, Debug, Send, Sync);
assert_impl_all!(Run: Clone, Debug, Send, Sync);
assert_impl_all!(Child: Debug, Send, Sync);
assert_impl_all!(Turn: Debug, Send, Sync);
assert_impl_all!(Capability: Clone, Debug, Send, Sync);
assert_impl_all!(Credential: Debug, Send, Sync);
assert_impl_all!(Dropped: Clone, Debug, Send, Sync);
assert_impl_all!(Scoped<String>: Clone, Debug, Default, Send, Sync);
assert_impl_all!(Key: Copy, Display, Hash, Ord, Send, Sync);
assert_impl_all!(Stats: Copy, Debug, Eq);
assert_impl_all!(Error: std::error::Error, Clone, Send, Sync, Into<String>, Into<std::io::Error>);
assert_not_impl_any!(Child: Clone);
assert_not_impl_any!(Turn: Clone);
assert_not_impl_any!(Run: Into<Session>, Default);
assert_not_impl_any!(Credential: Clone, Display, serde::Serialize);

#[tokio::test]
async fn an_error_keeps_its_kind_inside_an_io_error() {
    let error = Sessions::new().resume("absent").await.unwrap_err();
    let io = std::io::Error::from(error.clone());
    assert_eq!(
        (io.kind(), io.to_string()),
        (std::io::ErrorKind::NotFound, String::from(error))
    );
}

#[tokio::test]
async fn a_run_prints_its_key() -> Result<(), Error> {
    let run = Sessions::new().run("a").await?;
    assert!(format!("{run:?}").contains(&run.key().to_string()));
    Ok(())
}
