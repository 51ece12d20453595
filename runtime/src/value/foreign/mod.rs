//! Other crates' types, each behind the feature of its crate's name.
