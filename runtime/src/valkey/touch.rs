//! Telling the store that a session is in use, no more often than it needs to know.

use super::script::TOUCH;
use super::{Link, Replica};
use crate::Error;
use crate::sync::Instant;

impl Replica<'_> {
    /// Whether this replica restarted the session's idle time in the store a moment ago.
    pub(super) fn has_just_touched(self, link: &Link) -> bool {
        let touched = *link.place.touched.lock();
        touched.is_some_and(|at| at.elapsed() < self.timing.touch)
    }

    /// Does `step`, and restarts the idle time in the same round trip if that is due.
    pub(super) async fn touching<T>(
        self,
        link: &Link,
        keeps_user: bool,
        step: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        if !keeps_user && self.has_just_touched(link) {
            return step.await;
        }
        let (place, started) = (&link.place, Instant::now());
        let kept_user = if keeps_user { &place.account.name } else { "" };
        let args = (link.token.to_string(), &place.address, kept_user);
        let touch = Box::pin(self.run(&TOUCH, place.account.shard, args));
        let (_, output) = futures_util::future::try_join(touch, step).await?;
        *place.touched.lock() = Some(started);
        Ok(output)
    }
}
