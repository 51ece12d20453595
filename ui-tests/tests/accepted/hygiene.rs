//! Generated code depends on nothing in the user's scope, and disturbs nothing in it.

use crate::two_runs;

mod no_prelude {
    #![no_implicit_prelude]
    #![allow(dead_code, non_camel_case_types, reason = "decoys for generated paths")]

    struct Ok;
    struct Err;
    struct Some;
    struct None;
    struct Option;
    struct Result;
    struct String;
    struct Scoped;
    struct Error;
    struct usize;
    trait Default {}
    trait Clone {}
    trait Send {}
    trait Future {}
    mod core {}
    mod std {}
    mod session_scoped {}

    fn bytes(_: &[u8]) -> ::core::primitive::usize {
        0
    }

    #[::session_scoped::session_scoped]
    #[derive(::core::default::Default)]
    pub struct Tool {
        #[session(inherit = copy, inject, max_bytes = 64)]
        count: u32,
        #[user(size = bytes, trim = ::std::vec::Vec::clear)]
        data: ::std::vec::Vec<u8>,
    }

    type Reply<T> = ::core::result::Result<T, ::session_scoped::Error>;

    #[::session_scoped::session_scoped]
    impl Tool {
        #[helper]
        fn step(&mut self) {
            self.count += 1;
        }

        async fn inner(&mut self, run: &::session_scoped::Run) -> Reply<u32> {
            self.step();
            Reply::Ok(self.count)
        }

        pub async fn bump(&self, run: &::session_scoped::Run) -> Reply<u32> {
            self.inner(run).await
        }
    }
}

#[tokio::test]
async fn no_prelude_is_needed() {
    let (tool, (a, _)) = (no_prelude::Tool::default(), two_runs().await);
    assert_eq!(tool.bump(&a).await.unwrap(), 1);
}

mod same_names {
    #![allow(clippy::used_underscore_binding, reason = "the names are the point")]

    use session_scoped::{Error, Run, session_scoped};

    #[session_scoped]
    #[derive(Default)]
    pub struct Call {
        #[session]
        session_lock: u32,
        #[session]
        run: u32,
        #[session]
        run_: u32,
    }

    #[session_scoped]
    impl Call {
        pub async fn options(
            &mut self,
            session_lock: &Run,
            self_run: u32,
            __hold0: u32,
            __refuse: u32,
        ) -> Result<u32, Error> {
            let (__driver, __output, self_session_lock) = (100, 200, 300);
            self.run += self_run + __hold0 + __refuse;
            self.run_ += 1000;
            self.session_lock = __driver + __output + self_session_lock + self.run();
            Ok(self.session_lock + self.run + self.run_ + u32::from(session_lock.is_live()))
        }

        /// A method with the name of a field.
        #[helper]
        fn run(&self) -> u32 {
            self.run * 10
        }
    }
}

#[tokio::test]
async fn the_users_names_may_match_generated_ones() {
    let (tool, (a, _)) = (same_names::Call::default(), two_runs().await);
    assert_eq!(tool.options(&a, 1, 2, 3).await.unwrap(), 660 + 6 + 1000 + 1);
}
