//! What only the registry sees of a measurement. The rest is in `tests/value`.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, DefaultHasher};

use super::meter::{measure, measure_mut};

type Unkeyed = BuildHasherDefault<DefaultHasher>;

#[test]
fn work_counts_only_the_elements_that_are_visited() {
    assert_eq!(measure(&vec![0_u64; 1_000]).work, 0);
    assert_eq!(measure(&(0..1_000).collect::<HashSet<u32>>()).work, 0);
    assert_eq!(measure(&vec![vec![String::new(); 10]; 10]).work, 110);
}

#[test]
fn a_table_emptied_by_removals_gives_its_memory_back() {
    for kept in 0..=14 {
        let mut set: HashSet<u32, Unkeyed> = (0..14_336).collect();
        set.retain(|&n| n < kept);
        assert!(measure_mut(&mut set).bytes < 200);
        assert_eq!(set, (0..kept).collect());
    }
}

#[test]
fn a_table_emptied_from_one_end_is_still_counted_right() {
    for kept in [100, 1_000, 3_000, 5_000] {
        let (mut set, mut counted) = (HashSet::<u32, Unkeyed>::default(), 0);
        let real = allocation_counter::measure(|| {
            set.extend(0..14_336);
            set.extract_if(|_| true).take(14_336 - kept).for_each(drop);
            counted = measure_mut(&mut set).bytes;
        });
        assert_eq!(i64::try_from(counted), Ok(real.bytes_current));
    }
}

#[cfg(feature = "indexmap")]
#[test]
fn an_index_map_thinned_by_removals_gives_its_memory_back() {
    let mut set: indexmap::IndexSet<u32, Unkeyed> = (0..896).collect();
    for n in 400..896 {
        set.swap_remove(&n);
    }
    measure_mut(&mut set);
    assert_eq!(set.capacity(), 400);
}

#[test]
fn ordinary_spare_capacity_is_left_alone() {
    let mut value = (
        Vec::<u8>::with_capacity(100),
        HashSet::<u8>::with_capacity(100),
    );
    let before = measure(&value);
    assert_eq!(measure_mut(&mut value), before);
}
