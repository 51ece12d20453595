//! Which fields are plain, and which are resources.

use std::collections::HashMap;
use std::future::pending;
use std::pin::pin;
use std::sync::{Arc, Barrier, Mutex};
use std::task::{Context, Waker};

use session_scoped::{Declaration, Run, Scoped, SessionValue, Sessions, session_scoped};

use crate::support::{Notes, Outcome};

#[derive(Clone, Default, SessionValue)]
struct Tree<T> {
    leaf: T,
    branches: Vec<Tree<T>>,
}

#[derive(Clone, Default, SessionValue)]
struct Handle {
    #[session_value(opaque)]
    _lock: Arc<Mutex<u8>>,
}

#[derive(Default, SessionValue)]
struct Unique;

#[session_scoped]
#[derive(Default)]
struct Kinds<Cloned: Clone + Default + SessionValue, Any: Default + SessionValue> {
    #[session]
    recursive: Tree<String>,
    #[session]
    declared_clone: Vec<Cloned>,
    #[session]
    not_declared_clone: Vec<Any>,
    #[session]
    not_clone: Vec<Unique>,
    #[session]
    opaque_inside: HashMap<u8, Option<Box<Tree<(u8, Handle)>>>>,
    #[session(size = String::capacity)]
    sized_by_hand: String,
    #[session]
    given_a_hook: u8,
}

#[session_scoped]
impl<Cloned: Clone + Default + SessionValue, Any: Default + SessionValue> Kinds<Cloned, Any> {
    async fn hold_all(&mut self, run: &Run) -> Outcome {
        let _ = (
            &self.recursive,
            &self.declared_clone,
            &self.not_declared_clone,
            &self.not_clone,
        );
        let _ = (&self.opaque_inside, &self.sized_by_hand, &self.given_a_hook);
        pending().await
    }
}

#[session_scoped(persist = "local")]
#[derive(Default)]
struct Local {
    #[session(local)]
    connection: u8,
}

#[session_scoped]
impl Local {
    async fn hold(&mut self, run: &Run) -> Outcome {
        self.connection += 1;
        pending().await
    }
}

fn is_ready(call: std::pin::Pin<&mut impl Future>) -> bool {
    call.poll(&mut Context::from_waker(Waker::noop()))
        .is_ready()
}

fn can_read<T: Send + Sync + 'static>(field: &Scoped<T, impl Declaration<T>>, run: &Run) -> bool {
    is_ready(pin!(field.read(run, |_| ())))
}

#[tokio::test]
async fn a_field_is_plain_if_it_can_be_cloned_and_has_nothing_to_release() -> Outcome {
    let (run, local) = (Sessions::new().run("a").await?, Local::default());
    let kinds = Kinds::<u8, u8> {
        given_a_hook: Scoped::new().on_drop(|_, _| ()),
        ..Kinds::default()
    };
    let (mut holder, mut local_holder) = (pin!(kinds.hold_all(&run)), pin!(local.hold(&run)));
    assert!(!is_ready(holder.as_mut()) && !is_ready(local_holder.as_mut()));

    assert!(can_read(&kinds.recursive, &run));
    assert!(can_read(&kinds.declared_clone, &run));
    assert!(!can_read(&kinds.not_declared_clone, &run));
    assert!(!can_read(&kinds.not_clone, &run));
    assert!(!can_read(&kinds.opaque_inside, &run));
    assert!(!can_read(&kinds.sized_by_hand, &run));
    assert!(!can_read(&kinds.given_a_hook, &run));
    assert!(!can_read(&local.connection, &run));
    Ok(())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_reader_that_blocks_its_thread_keeps_no_writer_waiting() -> Outcome {
    let (run, notes) = (Sessions::new().run("a").await?, Notes::default());
    let steps = Arc::new(Barrier::new(2));
    let reader = tokio::spawn(crate::with!(notes, run, steps => {
        let read = |own: &Vec<String>| {
            steps.wait();
            steps.wait();
            own.len()
        };
        notes.own.read(&run, read).await
    }));
    steps.wait();
    let written = is_ready(pin!(notes.add(&run, "meanwhile")));
    steps.wait();
    assert_eq!((written, reader.await.unwrap()?), (true, 0));
    assert_eq!(notes.list(&run).await?, ["meanwhile"]);
    Ok(())
}
