use std::collections::HashMap;
use std::marker::PhantomData;
use std::sync::Mutex;

use session_scoped::{Meter, SessionValue};
use static_assertions::{assert_impl_all, assert_not_impl_any, const_assert};

use crate::allocator::{assert_exact, assert_shrinks, counted, roomy};

/// Not a `SessionValue`, and named like one of the library's handles.
struct Session(Vec<u8>);

impl Session {
    fn heap_size(&self) -> usize {
        self.0.capacity()
    }
}

#[derive(Debug, PartialEq, SessionValue)]
struct Named {
    r#type: String,
    count: u8,
    #[cfg(any())]
    absent: Session,
    pair: Pair,
}

#[derive(Debug, PartialEq, SessionValue)]
struct Pair(u8, String);

#[derive(Debug, PartialEq, SessionValue)]
enum Shape {
    Unit,
    Tuple(u8, String),
    Named { inner: Box<Self>, label: String },
}

#[test]
fn structs_count_and_shrink_every_field() {
    let build = || Named {
        r#type: roomy("a"),
        count: 1,
        pair: Pair(2, roomy("b")),
    };
    assert_exact(build);
    assert_shrinks(build);
}

#[test]
fn enums_count_and_shrink_the_variant_at_hand() {
    let build = || Shape::Named {
        inner: Box::new(Shape::Tuple(1, roomy("a"))),
        label: roomy("b"),
    };
    assert_exact(|| Shape::Unit);
    assert_exact(build);
    assert_shrinks(build);
}

#[test]
fn foreign_fields_count_what_their_attribute_says() {
    #[derive(SessionValue)]
    struct Tool {
        #[session_value(opaque)]
        _uncounted: Session,
        #[session_value(size = Session::heap_size)]
        by_path: Session,
        #[session_value(size = "Session::heap_size")]
        by_string: Session,
        #[session_value(size = String::len)]
        overridden: String,
    }

    let tool = Tool {
        _uncounted: Session(vec![0; 1]),
        by_path: Session(vec![0; 20]),
        by_string: Session(vec![0; 300]),
        overridden: "a".repeat(4_000),
    };
    assert_eq!(counted(&vec![tool]), size_of::<Tool>() + 4_320);
}

#[test]
fn an_absurd_size_saturates() {
    fn endless<T>(_: &T) -> usize {
        usize::MAX
    }
    #[derive(SessionValue)]
    struct Endless(#[session_value(size = endless)] u8, String);

    assert_eq!(Meter::heap_size(&Endless(0, roomy("a"))), Some(usize::MAX));
}

#[test]
fn generic_types_can_contain_themselves_and_each_other() {
    #[derive(SessionValue)]
    struct Tree<T>(T, Vec<Tree<T>>, Option<Box<Forest<T>>>);
    #[derive(SessionValue)]
    struct Forest<T>(Vec<Tree<T>>);

    let leaf = || Tree(roomy("a"), Vec::new(), None);
    assert_exact(|| {
        Tree(
            roomy("b"),
            vec![leaf()],
            Some(Box::new(Forest(vec![leaf()]))),
        )
    });
}

#[derive(SessionValue)]
struct Unit;

#[derive(SessionValue)]
enum Never {}

#[derive(SessionValue)]
struct Point<T, const N: usize = 2>([T; N]);

const_assert!(!Unit::HAS_HEAP && !Never::HAS_HEAP && !Point::<f32>::HAS_HEAP);
const_assert!(Point::<String>::HAS_HEAP && Shape::HAS_HEAP);
assert_not_impl_any!(Point<Mutex<u8>>: SessionValue);

/// No parameter here has to be a `SessionValue` itself.
#[derive(SessionValue)]
struct Unbounded<'a, 'b, Marker: ?Sized, Client, I>
where
    I: Iterator,
{
    names: (&'a str, &'b str),
    _marker: PhantomData<Marker>,
    #[session_value(opaque)]
    _client: Option<Client>,
    items: HashMap<u8, I::Item>,
    last: Option<<I as Iterator>::Item>,
    children: Vec<Unbounded<'a, 'b, Marker, Client, I>>,
}

assert_impl_all!(Unbounded<'static, 'static, Session, Session, std::vec::IntoIter<u8>>: SessionValue);

/// Types that only look like handles, or mention one without holding it.
#[derive(SessionValue)]
struct LookAlikes<const N: usize> {
    #[session_value(opaque)]
    _process: Option<std::process::Child>,
    #[session_value(opaque)]
    _callback: Box<dyn for<'a> Fn(&'a Session) + Send + Sync>,
    #[session_value(opaque)]
    _constant: Point<Session, N>,
}

assert_impl_all!(LookAlikes<1>: SessionValue);
