use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::marker::PhantomData;
use std::net::SocketAddr;
use std::num::{NonZero, Wrapping};
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, OnceLock, RwLock, Weak, mpsc};
use std::time::{Duration, SystemTime};

use session_scoped::SessionValue;
use static_assertions::{assert_not_impl_any, const_assert};

type Inline = (
    NonZero<u8>,
    Wrapping<i128>,
    Range<char>,
    Option<[f32; 3]>,
    Result<Duration, SystemTime>,
    SocketAddr,
    tokio::time::Instant,
    &'static str,
    PhantomData<fn() -> Rc<u8>>,
);
const_assert!(!Inline::HAS_HEAP);
const_assert!(<(u8, Option<[String; 1]>)>::HAS_HEAP);

assert_not_impl_any!(Cell<u8>: SessionValue);
assert_not_impl_any!(RefCell<u8>: SessionValue);
assert_not_impl_any!(Rc<u8>: SessionValue);
assert_not_impl_any!(Weak<u8>: SessionValue);
assert_not_impl_any!(AtomicUsize: SessionValue);
assert_not_impl_any!(OnceLock<u8>: SessionValue);
assert_not_impl_any!(Arc<Mutex<u8>>: SessionValue);
assert_not_impl_any!(&'static Mutex<u8>: SessionValue);
assert_not_impl_any!(HashMap<u8, Vec<RwLock<u8>>>: SessionValue);
assert_not_impl_any!(tokio::sync::Mutex<u8>: SessionValue);
assert_not_impl_any!(mpsc::Sender<u8>: SessionValue);

assert_not_impl_any!(session_scoped::Run: SessionValue);
assert_not_impl_any!(session_scoped::Session: SessionValue);
assert_not_impl_any!(session_scoped::Capability: SessionValue);
assert_not_impl_any!(session_scoped::Credential: SessionValue);
