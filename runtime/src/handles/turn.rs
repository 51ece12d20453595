//! One agent loop at a time for each session or child.

use std::fmt;
use std::sync::Arc;

use crate::call::{unless_stale, wait_at_most};
use crate::registry::{Generation, InFlight, TurnPlace};
use crate::{Error, Run, sync};

/// The right to run a session's agent loop, from [`Run::turn`].
///
/// It ends when it is dropped, or with its run's generation. It holds no field, so it keeps out
/// other turns and nothing else. Like a call in flight, it keeps its session from expiring.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), session_scoped::Error> {
/// let run = session_scoped::Sessions::new().run("chat-1").await?;
/// let turn = run.turn().await?;
/// assert!(run.try_turn().await?.is_none());
///
/// drop(turn);
/// assert!(run.try_turn().await?.is_some());
/// # Ok(()) }
/// ```
#[must_use = "a turn ends when it is dropped"]
pub struct Turn {
    #[cfg(feature = "valkey")]
    stored: Option<crate::valkey::StoredTurn>,
    place: Option<TurnPlace>,
    _in_flight: InFlight<Arc<Generation>>,
    run: Run,
}

impl Run {
    /// Waits for this session's earlier turns to end, on every replica, and starts the next.
    ///
    /// Take one around each pass of an agent loop, so that a second message cannot land between a
    /// tool call and its result. Turns start in the order in which they were asked for. A child has
    /// turns of its own.
    ///
    /// # Errors
    ///
    /// `Stale`; `Busy` after `lock_timeout`; on a shared store, also `Backend`.
    pub async fn turn(&self) -> Result<Turn, Error> {
        Ok(Turn::request(self, true).await?.0)
    }

    /// [`turn`](Self::turn), but `None` at once if another is running or waiting.
    ///
    /// # Errors
    ///
    /// `Stale`; on a shared store, also `Backend`.
    pub async fn try_turn(&self) -> Result<Option<Turn>, Error> {
        let (turn, has_started) = Turn::request(self, false).await?;
        Ok(has_started.then_some(turn))
    }
}

impl Turn {
    /// Also says whether the turn has started, which it always has if it may `wait`.
    async fn request(run: &Run, wait: bool) -> Result<(Self, bool), Error> {
        sync::consume_budget().await;
        let generation = run.generation();
        let mut turn = Self {
            #[cfg(feature = "valkey")]
            stored: None,
            place: None,
            _in_flight: InFlight::new(Arc::clone(generation)),
            run: run.clone(),
        };
        let started = unless_stale(generation, &[], turn.take(generation, wait)).await;
        generation.check_live()?;
        let started = started.expect("only the end of the generation cancels it")?;
        Ok((turn, started))
    }

    async fn take(&mut self, generation: &Arc<Generation>, wait: bool) -> Result<bool, Error> {
        #[cfg(feature = "valkey")]
        if let Some(replica) = generation.registry().replica() {
            let stored = self.stored.insert(replica.stored_turn(generation));
            let taken = Box::pin(stored.take(generation, wait)).await;
            return taken.map_err(|error| generation.refuse(error));
        }
        self.place = TurnPlace::last(generation, wait);
        if let Some(place) = self.place.as_ref().filter(|place| !place.is_first()) {
            wait_at_most(generation, TurnPlace::SUBJECT, place.reach_front()).await?;
        }
        Ok(self.place.is_some())
    }
}

impl fmt::Debug for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Turn")
            .field("run", &self.run)
            .finish_non_exhaustive()
    }
}
