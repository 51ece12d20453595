//! Owns the hooks that have not finished, so that they outlive their caller and their runtime.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use tokio::sync::{Semaphore, watch};

use super::job::Job;
use super::wait_for_hooks;
use crate::registry::Registry;
use crate::sync::{self, AtomicBool, Mutex};

/// A mass expiry must leave most of tokio's 512 blocking threads to the host.
const MAX_BLOCKING_HOOKS: usize = 128;

pub(crate) struct HookQueue {
    pub(super) threads: Semaphore,
    any_stranded: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Dropping a sender tells the waiters that its batch has finished.
    batches: BTreeMap<u64, watch::Sender<()>>,
    last_batch: u64,
    /// Jobs that a runtime has.
    running: usize,
    /// Jobs whose runtime was dropped, or that were queued outside one.
    stranded: Vec<Job>,
    /// No `Sessions` is left to bring the registry to a next runtime.
    orphaned: bool,
    last_resort_running: bool,
}

impl Default for HookQueue {
    fn default() -> Self {
        Self {
            threads: Semaphore::new(MAX_BLOCKING_HOOKS),
            any_stranded: AtomicBool::new(false),
            state: Mutex::default(),
        }
    }
}

/// Shared by the jobs that were queued together.
pub(super) struct Batch {
    registry: Arc<Registry>,
    number: u64,
}

impl Drop for Batch {
    fn drop(&mut self) {
        let sender = self
            .registry
            .hooks
            .state
            .lock()
            .batches
            .remove(&self.number);
        drop(sender);
    }
}

pub(super) struct Done(watch::Receiver<()>);

impl Done {
    pub async fn wait(mut self) {
        _ = self.0.changed().await;
    }
}

impl HookQueue {
    pub(super) fn submit(&self, registry: &Arc<Registry>, mut jobs: Vec<Job>) -> Done {
        let (sender, receiver) = watch::channel(());
        let mut state = self.state.lock();
        state.last_batch += 1;
        let number = state.last_batch;
        state.batches.insert(number, sender);
        drop(state);

        let batch = Arc::new(Batch {
            registry: Arc::clone(registry),
            number,
        });
        for job in &mut jobs {
            job.batch = Some(Arc::clone(&batch));
        }
        drop(batch);
        self.spawn(registry, jobs);
        Done(receiver)
    }

    /// Moves stranded jobs to the current runtime.
    #[inline]
    pub(crate) fn resume(&self, registry: &Arc<Registry>) {
        if self.any_stranded.load(SeqCst) {
            self.spawn(registry, Vec::new());
        }
    }

    fn spawn(&self, registry: &Arc<Registry>, mut jobs: Vec<Job>) {
        let mut state = self.state.lock();
        self.any_stranded.store(false, SeqCst);
        jobs.extend(mem::take(&mut state.stranded));
        state.running += jobs.len();
        drop(state);
        for job in jobs {
            let mut loan = Loan {
                registry: Arc::clone(registry),
                job: Some(job),
            };
            sync::spawn(async move { loan.run().await });
        }
    }

    /// Waits, at most `hook_timeout`, for the hooks that are queued now.
    pub(crate) async fn drain(&self, registry: &Arc<Registry>) {
        self.resume(registry);
        let batches: Vec<_> = self
            .state
            .lock()
            .batches
            .values()
            .map(|sender| Done(sender.subscribe()))
            .collect();
        if !batches.is_empty() {
            let finished = async {
                for batch in batches {
                    batch.wait().await;
                }
            };
            wait_for_hooks(registry.limits.hook_timeout, finished).await;
        }
    }

    pub(crate) fn orphan(&self, registry: &Arc<Registry>) {
        self.state.lock().orphaned = true;
        self.resume(registry);
    }

    /// Finishes the hooks on a runtime of their own. This is how they still run when `main` returns
    /// without a `shutdown`.
    fn last_resort(&self, registry: &Arc<Registry>) {
        let drain = || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()?;
            runtime.block_on(self.drain(registry));
            runtime.shutdown_background();
            std::io::Result::Ok(())
        };
        // A thread, because this one may be inside the runtime that is being dropped.
        let outcome = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().spawn_scoped(scope, drain)?;
            thread
                .join()
                .unwrap_or_else(|_| Err(std::io::Error::other("it panicked")))
        });
        if let Err(error) = outcome {
            tracing::error!(%error, "no runtime is left to run the drop hooks");
        }
        self.state.lock().last_resort_running = false;
    }
}

/// A job in a runtime's hands. If the runtime drops it unfinished, it goes back to the queue.
struct Loan {
    registry: Arc<Registry>,
    job: Option<Job>,
}

impl Loan {
    async fn run(&mut self) {
        if let Some(job) = &mut self.job {
            job.run().await;
        }
        self.job = None;
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let queue = &self.registry.hooks;
        let mut state = queue.state.lock();
        state.running -= 1;
        if let Some(job) = self.job.take() {
            state.stranded.push(job);
            queue.any_stranded.store(true, SeqCst);
        }
        let abandoned = state.orphaned && state.running == 0 && !state.stranded.is_empty();
        if abandoned && !mem::replace(&mut state.last_resort_running, true) {
            drop(state);
            queue.last_resort(&self.registry);
        }
    }
}
