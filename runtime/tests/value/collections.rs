use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::{CString, OsString};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use session_scoped::SessionValue;

use crate::allocator::{
    LENGTHS, assert_close, assert_exact, assert_shrinks, counted, roomy, scrambled, words,
};

/// The same buckets on every run.
type Unkeyed = BuildHasherDefault<DefaultHasher>;

#[test]
fn text_counts_its_capacity() {
    assert_exact(String::new);
    assert_exact(|| roomy("a"));
    assert_exact(|| PathBuf::from(roomy("a")));
    assert_exact(|| OsString::from(roomy("a")));
    assert_exact(|| CString::new("abc").unwrap());
    assert_exact(|| Box::<str>::from("abc"));
    assert_exact(|| Box::<Path>::from(Path::new("/a/b")));
    assert_exact(|| Cow::<str>::Owned(roomy("a")));
    assert_exact(|| Cow::Borrowed("static"));
    assert_exact(|| "static");
}

#[test]
fn wrappers_count_what_they_hold() {
    assert_exact(|| (1, Some(roomy("a")), [roomy("b"), roomy("c")]));
    assert_exact(|| Err::<u8, _>(Box::new(roomy("a"))));
    assert_exact(|| (roomy("a")..roomy("b"), roomy("c")..=roomy("d")));
}

#[test]
fn sequences_match_the_allocator() {
    for len in LENGTHS {
        assert_exact(|| words(len).collect::<Vec<_>>());
        assert_exact(|| words(len).collect::<Box<[_]>>());
        assert_exact(|| words(len).collect::<VecDeque<_>>());
        assert_exact(|| words(len).collect::<BinaryHeap<_>>());
        assert_close(|| words(len).collect::<LinkedList<_>>());
        assert_exact(|| vec![(); len]);
        assert_exact(|| {
            (0..len)
                .map(|n| vec![vec![n; 3]; n % 5])
                .collect::<Vec<_>>()
        });
    }
}

#[test]
fn hash_tables_match_the_allocator() {
    for len in LENGTHS {
        assert_close(|| words(len).zip(words(len)).collect::<HashMap<_, _>>());
        assert_close(|| words(len).collect::<HashSet<_, Unkeyed>>());
        assert_close(|| scrambled(len).collect::<HashSet<_>>());
        assert_close(|| (0..=u8::MAX).take(len).collect::<HashSet<_>>());
        assert_close(|| HashMap::<u8, [u128; 9]>::with_capacity(len));
    }
}

#[test]
fn a_hash_table_still_counts_in_full_after_removals() {
    // These fill their tables, which is when removals leave the most tombstones.
    for len in [112, 896, 14_336] {
        for kept in [len - 1, len / 2, len / 5, 15] {
            assert_close(|| {
                let mut map: HashMap<_, _, Unkeyed> = (0..len).map(|n| (n, n)).collect();
                map.retain(|&n, _| n < kept);
                map
            });
        }
    }
}

#[test]
fn a_hash_table_under_churn_matches_the_allocator() {
    for steps in [1_000, 2_000, 5_000, 20_000] {
        assert_close(|| {
            let mut set = HashSet::<u32, Unkeyed>::default();
            for n in 0..steps {
                set.insert(n);
                set.remove(&n.wrapping_sub(800));
            }
            set
        });
    }
}

#[test]
fn trees_match_the_allocator_however_they_were_filled() {
    fn inserted<K: Ord>(keys: impl Iterator<Item = K>) -> BTreeMap<K, [u8; 20]> {
        let mut map = BTreeMap::new();
        for key in keys {
            map.insert(key, [0; 20]);
        }
        map
    }
    for len in LENGTHS {
        assert_close(|| inserted(0..len));
        assert_close(|| inserted((0..len).rev()));
        assert_close(|| inserted(scrambled(len)));
        assert_close(|| inserted(words(len)));
        assert_close(|| scrambled(len).zip(0_u8..=255).collect::<BTreeMap<_, _>>());
        assert_close(|| words(len).collect::<BTreeSet<_>>());
        assert_close(|| (0..=u8::MAX).take(len).collect::<BTreeSet<_>>());
        assert_close(|| {
            let mut map = inserted(scrambled(len));
            map.retain(|key, _| key % 5 == 0);
            map
        });
    }
}

#[test]
fn shrinking_reaches_every_level() {
    assert_shrinks(|| roomy("a"));
    assert_shrinks(|| PathBuf::from(roomy("a")));
    assert_shrinks(|| Cow::<str>::Owned(roomy("a")));
    assert_shrinks(|| (Some(roomy("a")), [Box::new(roomy("b"))]));
    assert_shrinks(|| vec![VecDeque::from([roomy("a")])]);
    assert_shrinks(|| Box::<[_]>::from([LinkedList::from([roomy("a")])]));
    assert_shrinks(|| Vec::<u64>::with_capacity(1_000));
    assert_shrinks(|| HashMap::from([(roomy("key"), roomy("value"))]));
    assert_shrinks(|| HashMap::from([(1, roomy("value"))]));
    assert_shrinks(|| HashMap::<u8, u8>::with_capacity(1_000));
    assert_shrinks(|| HashSet::from([roomy("a")]));
    assert_shrinks(|| BTreeMap::from([(roomy("key"), roomy("value"))]));
    assert_shrinks(|| BTreeSet::from([roomy("a")]));

    let mut heap = BinaryHeap::from([roomy("a"), roomy("b")]);
    heap.shrink();
    assert_eq!(counted(&heap), 2 * size_of::<String>() + 2);
    assert_eq!(heap.into_sorted_vec(), ["a", "b"]);
}

#[test]
fn measuring_allocates_nothing() {
    let tree: BTreeMap<_, _> = words(100).zip(words(100)).collect();
    let value = HashMap::from([(1, vec![tree])]);
    let info = allocation_counter::measure(|| assert!(counted(&value) > 0));
    assert_eq!(info.count_total, 0);
}
