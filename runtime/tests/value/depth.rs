use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::{mem, thread};

use session_scoped::{Meter, SessionValue};

/// Runs `test` on a stack the size of a tokio worker's.
pub fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    let thread = thread::Builder::new().stack_size(2 << 20).spawn(test);
    thread.unwrap().join().unwrap();
}

/// `wrap` adds one level around a value that starts with none.
pub fn assert_limited<T: SessionValue + Clone + Default>(wrap: fn(T) -> T) {
    on_small_stack(move || {
        let nest = |levels| (0..levels).fold(T::default(), |inner, _| wrap(inner));

        let mut deepest = nest(Meter::MAX_DEPTH);
        deepest.shrink();
        assert!(Meter::heap_size(&deepest.clone()).is_some());
        assert_eq!(Meter::heap_size(&wrap(deepest)), None);

        let abyss = nest(100_000);
        let size = Meter::heap_size(&abyss);
        // Its destructor would overflow the stack.
        mem::forget(abyss);
        assert_eq!(size, None);
    });
}

#[derive(Clone, Default, SessionValue)]
enum Tree {
    #[default]
    Leaf,
    Boxed(Box<Tree>),
    Shared(Arc<Tree>),
    List(Vec<Tree>),
    Slice(Box<[Tree]>),
    Hashed(HashMap<String, Tree>),
    Sorted(BTreeMap<String, Tree>),
}

#[test]
fn every_way_to_nest_stops_at_the_limit() {
    assert_limited(|tree| Tree::Boxed(Box::new(tree)));
    assert_limited(|tree| Tree::Shared(Arc::new(tree)));
    assert_limited(|tree| Tree::List(vec![tree]));
    assert_limited(|tree| Tree::Slice(Box::new([tree])));
    assert_limited(|tree| Tree::Hashed([(String::new(), tree)].into()));
    assert_limited(|tree| Tree::Sorted([(String::new(), tree)].into()));
}

#[test]
fn depth_is_not_hidden_by_meeting_each_link_near_the_top_first() {
    let chain = |len| {
        let mut links = vec![Arc::new(Tree::Leaf)];
        while links.len() < len {
            links.push(Arc::new(Tree::Shared(links.last().unwrap().clone())));
        }
        links
    };
    // The vector is a level too.
    assert!(Meter::heap_size(&chain(Meter::MAX_DEPTH - 1)).is_some());
    assert_eq!(Meter::heap_size(&chain(Meter::MAX_DEPTH)), None);
}

#[test]
fn breadth_is_not_depth() {
    let wide = vec![Tree::List(vec![Tree::Leaf]); 10 * Meter::MAX_DEPTH];
    assert!(Meter::heap_size(&wide).is_some());
}
