//! Plain fields and turns, checked against a count that is kept beside them.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::task::Poll;

use fastrand::Rng;
use session_scoped::{Error, Run, session_scoped};
use tokio::task::yield_now;

use crate::audit::AUDIT;

/// What has really happened in one generation. No snapshot or draft can copy it.
#[derive(Default)]
struct Witness {
    updates: AtomicU64,
    in_turn: AtomicBool,
}

#[session_scoped]
#[derive(Default)]
pub struct Plain {
    /// Every call changes both, or neither.
    #[session]
    first: u64,
    #[session]
    second: u64,
    #[session(opaque)]
    witness: Arc<Witness>,
}

#[session_scoped]
impl Plain {
    pub async fn operate(&self, run: &Run, random: &mut Rng) -> Result<(), Error> {
        let witness = self.witness(run).await?;
        match random.u8(..20) {
            0..7 => self.read(run).await,
            7..9 => self.read_slowly(run).await,
            9..15 => self.write(run, &witness).await,
            15..18 => self.write_slowly(run, &witness).await,
            18 => cancel_at_first_wait(self.write_slowly(run, &witness)).await,
            _ => take_turn(run, &witness).await,
        }
    }

    async fn witness(&self, run: &Run) -> Result<Arc<Witness>, Error> {
        Ok(Arc::clone(&self.witness))
    }

    async fn read(&self, run: &Run) -> Result<(), Error> {
        AUDIT.torn_reads.add_if(self.first != self.second);
        Ok(())
    }

    async fn read_slowly(&self, run: &Run) -> Result<(), Error> {
        let first = self.first;
        yield_now().await;
        AUDIT.torn_reads.add_if(first != self.second);
        Ok(())
    }

    async fn write(&mut self, run: &Run, witness: &Witness) -> Result<(), Error> {
        self.count(witness);
        Ok(())
    }

    async fn write_slowly(&mut self, run: &Run, witness: &Witness) -> Result<(), Error> {
        self.count(witness);
        yield_now().await;
        Ok(())
    }

    #[helper]
    fn count(&mut self, witness: &Witness) {
        let before = witness.updates.fetch_add(1, Relaxed);
        AUDIT.lost_plain_updates.add_if(self.first != before);
        self.first += 1;
        self.second += 1;
    }
}

async fn cancel_at_first_wait(call: impl Future<Output = Result<(), Error>>) -> Result<(), Error> {
    let mut call = pin!(call);
    match std::future::poll_fn(|cx| Poll::Ready(call.as_mut().poll(cx))).await {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => Ok(()),
    }
}

async fn take_turn(run: &Run, witness: &Witness) -> Result<(), Error> {
    let _turn = run.turn().await?;
    AUDIT
        .overlapping_turns
        .add_if(witness.in_turn.swap(true, Relaxed));
    yield_now().await;
    witness.in_turn.store(false, Relaxed);
    Ok(())
}
