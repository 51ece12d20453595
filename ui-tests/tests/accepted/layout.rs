//! Where the struct and its impls may stand.

mod elsewhere;

use session_scoped::{Error, Run, session_scoped};

use crate::two_runs;

// Before its struct, and through a re-export under another name.
#[session_scoped]
impl Renamed {
    async fn len(&self, run: &Run) -> Result<usize, Error> {
        Ok(self.notes.len())
    }
}

pub use self::definition::Notes as Renamed;

mod definition {
    /// Doc comments stay on the struct,
    #[session_scoped::session_scoped]
    #[derive(Clone, Debug, Default)]
    pub struct Notes {
        /// and on its fields.
        #[session]
        pub(super) notes: Vec<String>,
    }
}

#[tokio::test]
async fn impls_can_be_in_other_modules_and_files() {
    let (tool, (a, b)) = (Renamed::default(), two_runs().await);
    tool.add(&a, "one").await.unwrap();
    tool.clone().add_twice(&a, "two").await.unwrap();
    assert_eq!(tool.len(&a).await.unwrap(), 3);
    assert_eq!(tool.len(&b).await.unwrap(), 0);
    assert_eq!(tool.notes.read(&a, Vec::len).await.unwrap(), 3);
}

#[tokio::test]
async fn both_can_be_inside_a_function() {
    // A derive may also stand above the attribute.
    #[derive(Default)]
    #[session_scoped]
    struct Local {
        #[session]
        count: u8,
    }

    #[session_scoped]
    impl Local {
        async fn bump(&mut self, run: &Run) -> Result<u8, Error> {
            self.count += 1;
            Ok(self.count)
        }
    }

    let tool = Local::default();
    assert_eq!(tool.bump(&two_runs().await.0).await.unwrap(), 1);
}

#[session_scoped]
struct Unit;

#[session_scoped]
impl Unit {
    async fn ping(&self, run: &Run) -> Result<bool, Error> {
        Ok(run.is_live())
    }
}

#[tokio::test]
async fn a_struct_needs_no_fields() {
    assert!(Unit.ping(&two_runs().await.0).await.unwrap());
}
