//! Structs and impls that `macro_rules` writes.

use session_scoped::{Error, Run, session_scoped};

use crate::two_runs;

macro_rules! counter {
    ($vis:vis $name:ident, $field:ident: $ty:ty = $init:expr, $rule:ident, $step:expr) => {
        #[session_scoped]
        #[derive(Default)]
        $vis struct $name {
            #[session(init = $init, inherit = $rule)]
            $field: $ty,
        }

        #[session_scoped]
        impl $name {
            $vis async fn scale(&mut self, run: &Run) -> Result<$ty, Error> {
                self.$field = self.$field * $step + 1;
                Ok(self.$field)
            }
        }
    };
}

counter!(Narrow, value: u8 = 1 + 1, isolate, 1 + 2);
counter!(pub(crate) Wide, total: u64 = 10, copy, 2);

#[tokio::test]
async fn an_expression_fragment_keeps_its_precedence() {
    let (a, b) = two_runs().await;
    let narrow = Narrow::default();
    assert_eq!(narrow.scale(&a).await.unwrap(), 7);
    assert_eq!(narrow.scale(&a).await.unwrap(), 22);
    assert_eq!(narrow.scale(&b).await.unwrap(), 7);
    assert_eq!(Wide::default().scale(&a).await.unwrap(), 21);
}

macro_rules! everywhere {
    ($sum:expr, $negative:literal) => {
        #[session_scoped]
        #[derive(Default)]
        struct Sums {
            #[session(init = $sum * 2)]
            initial: i32,
        }

        #[session_scoped]
        impl Sums {
            const CONSTANT: i32 = $sum * 2;

            fn plain() -> (i32, &'static str) {
                ($sum * 2 + $negative.pow(2), concat!($negative))
            }
        }
    };
}

everywhere!(1 + 2, -3_i32);

#[tokio::test]
async fn so_it_does_outside_handlers() {
    let (sums, (a, _)) = (Sums::default(), two_runs().await);
    assert_eq!(sums.initial.read(&a, |n| *n).await.unwrap(), 6);
    assert_eq!(Sums::CONSTANT, 6);
    assert_eq!(Sums::plain(), (15, "-3"));
}

macro_rules! annotated_impl {
    ($ty:ty { $($item:item)* }) => {
        #[session_scoped]
        impl $ty {
            const FIRST: u8 = { 1 };
            $($item)*
        }
    };
}

annotated_impl!(Narrow {
    const SECOND: u8 = 2;

    async fn reset(&mut self, run: &Run) -> Result<u8, Error> {
        self.value = Self::FIRST + Self::SECOND;
        Ok(self.value)
    }
});

macro_rules! getter {
    ($name:ident, $run:ty, $output:ty, |$this:ident| $value:expr) => {
        #[session_scoped]
        impl Narrow {
            async fn $name(&$this, run: $run) -> $output {
                Ok($value)
            }
        }
    };
}

getter!(doubled, &Run, Result<u8, Error>, |self| self.value * 2);

#[tokio::test]
async fn items_types_and_self_can_be_fragments() {
    let (narrow, (a, b)) = (Narrow::default(), two_runs().await);
    assert_eq!(narrow.reset(&a).await.unwrap(), 3);
    assert_eq!(narrow.doubled(&a).await.unwrap(), 6);
    assert_eq!(narrow.doubled(&b).await.unwrap(), 4);
}
