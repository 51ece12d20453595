use std::iter::repeat_n;
use std::sync::Arc;

use session_scoped::SessionValue;

use crate::allocator::{assert_exact, assert_shrinks, counted, roomy};

#[test]
fn an_arc_counts_its_block() {
    assert_exact(|| Arc::new(roomy("a")));
    assert_exact(|| Arc::<str>::from("odd"));
    assert_exact(|| Arc::<[u128]>::from([1, 2, 3]));
}

#[test]
fn one_allocation_counts_once() {
    assert_exact(|| repeat_n(Arc::new(roomy("a")), 1_000).collect::<Vec<_>>());
}

#[test]
fn a_graph_with_two_to_the_hundred_paths_is_walked_once() {
    #[derive(SessionValue)]
    struct Node(Vec<Arc<Node>>);

    assert_exact(|| {
        (0..100).fold(Node(Vec::new()), |node, _| {
            Node(repeat_n(Arc::new(node), 2).collect())
        })
    });
}

#[test]
fn each_holder_counts_a_shared_allocation_in_full() {
    let first = Arc::new(roomy("a"));
    let alone = counted(&first);
    let second = Arc::clone(&first);
    assert_eq!((counted(&first), counted(&second)), (alone, alone));
}

#[test]
fn only_a_sole_owner_shrinks() {
    assert_shrinks(|| Arc::new(roomy("a")));

    let mut first = Arc::new(roomy("a"));
    let second = Arc::clone(&first);
    first.shrink();
    assert!(Arc::ptr_eq(&first, &second));
    assert_eq!(second.capacity(), roomy("a").capacity());
}
