#[cfg(feature = "bytes")]
#[test]
fn bytes() {
    use bytes::{Bytes, BytesMut};

    use crate::allocator::{assert_close, assert_exact, assert_shrinks, roomy};

    assert_close(|| Bytes::from(vec![0; 1_000]));
    assert_exact(|| BytesMut::with_capacity(1_000));
    assert_shrinks(|| Bytes::from(roomy("a")));
    assert_shrinks(|| BytesMut::from(Bytes::from(roomy("a"))));
}

#[cfg(feature = "chrono")]
#[test]
fn chrono() {
    use chrono::{DateTime, NaiveDate, TimeDelta};

    let epoch = DateTime::UNIX_EPOCH;
    crate::allocator::assert_exact(|| {
        vec![(
            epoch,
            epoch.fixed_offset(),
            NaiveDate::MIN,
            TimeDelta::zero(),
        )]
    });
}

#[cfg(feature = "indexmap")]
#[test]
fn indexmap() {
    use indexmap::{IndexMap, IndexSet};
    use session_scoped::SessionValue;

    use crate::allocator::{LENGTHS, assert_close, assert_shrinks, roomy, scrambled, words};

    for len in LENGTHS {
        assert_close(|| words(len).zip(words(len)).collect::<IndexMap<_, _>>());
        assert_close(|| {
            let mut set = IndexSet::new();
            for n in scrambled(len) {
                set.insert(n);
            }
            set
        });
    }
    assert_shrinks(|| IndexMap::from([(roomy("key"), roomy("value"))]));
    assert_shrinks(|| IndexMap::from([(1, roomy("value"))]));
    assert_shrinks(|| IndexSet::from([roomy("a")]));

    let mut set: IndexSet<_> = words(100).collect();
    set.shrink();
    assert!(set.into_iter().eq(words(100)));
}

#[cfg(feature = "url")]
#[test]
fn url() {
    let parse = || url::Url::parse("https://example.com/docs?page=2").unwrap();
    crate::allocator::assert_close(parse);
    crate::allocator::assert_shrinks(|| {
        let mut url = parse();
        url.set_query(Some(&"q".repeat(10_000)));
        url.set_query(None);
        url
    });
}

#[cfg(feature = "uuid")]
#[test]
fn uuid() {
    crate::allocator::assert_exact(|| vec![uuid::Uuid::max(); 10]);
}
