//! Reading values, which takes one plain command and no lease.

use std::sync::Arc;

use super::script::{bytes, malformed};
use super::{Link, Replica, Stashed};
use crate::Error;
use crate::registry::Generation;

impl Replica<'_> {
    /// The values called `names`, or `None` if the store has ended the generation.
    pub(super) async fn read(
        self,
        link: &Link,
        names: &[String],
    ) -> Result<Option<Vec<Stashed>>, Error> {
        self.resume_upkeep();
        self.backlog_flushed(&link.place.account).await;
        let mut command = redis::cmd("HMGET");
        command
            .arg(self.layout.data_key(link.place.account.shard))
            .arg(link.token.record());
        for name in names {
            command.arg(format!("v|{name}"));
        }
        let command = &command;
        let step = |nodes: Arc<super::nodes::Nodes>, _| async move { nodes.send(command).await };
        let found = self.connection.bounded(step).await?.into_sequence();
        let mut found = found.map_err(|_| malformed())?.into_iter().map(bytes);
        let generation = found.next().ok_or_else(malformed)?;
        Ok(generation.map(|_| found.map(Stashed::from).collect()))
    }

    /// Checks that `caller` is live, and reads the values called `names`.
    pub(super) async fn snapshot(
        self,
        caller: &Arc<Generation>,
        names: &[String],
        keeps_user: bool,
    ) -> Result<Vec<Stashed>, Error> {
        let link = caller.link();
        match self
            .touching(link, keeps_user, self.read(link, names))
            .await?
        {
            Some(values) => Ok(values),
            None => Err(self.stale(caller).await),
        }
    }

    /// Asks the store whether `generation` is live.
    pub(crate) async fn confirm(self, generation: &Arc<Generation>) -> Result<(), Error> {
        generation.check_live()?;
        let found = self.snapshot(generation, &[], false).await;
        found.map(drop).map_err(|error| generation.refuse(error))
    }
}
