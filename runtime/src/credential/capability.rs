use std::fmt;
use std::sync::Arc;

use crate::call::{Mark, is_reentrant, unless_stale, wait_at_most};
use crate::registry::InFlight;
use crate::{Credential, Error, ErrorKind, Run, sync};

/// The right to use one credential for as long as one generation is live. See [`Run::capability`].
///
/// ```
/// # use session_scoped::{Credential, Error, ErrorKind, Sessions};
/// # async fn fetch(_token: &str) -> Result<String, Error> { Ok("inbox".into()) }
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Error> {
/// let session = Sessions::new().open("chat-1").await?;
/// let run = session.rotate(Credential::new("mail", "token")).await?;
/// let mail = run.capability("mail")?;
/// assert_eq!(mail.call(async |c| fetch(c.expose()).await).await?, "inbox");
///
/// session.revoke().await?;
/// let refused = mail.call(async |c| fetch(c.expose()).await).await;
/// assert_eq!(refused.unwrap_err().kind(), ErrorKind::Stale);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Capability {
    run: Run,
    name: Arc<str>,
}

impl Capability {
    pub(super) fn new(run: Run, name: &str) -> Self {
        Self {
            run,
            name: name.into(),
        }
    }

    /// Does outbound work with the secret.
    ///
    /// The generation is checked before `work` starts and again before its result is handed over,
    /// and `work` is dropped if the generation ends in between. Bytes already sent are not recalled.
    ///
    /// # Errors
    ///
    /// The error of `work`; `Stale`; `NoCredential`.
    pub async fn call<R, E: From<Error>>(
        &self,
        work: impl AsyncFnOnce(&Credential) -> Result<R, E>,
    ) -> Result<R, E> {
        sync::consume_budget().await;
        let generation = self.run.generation();
        let _in_flight = InFlight::new(&**generation);
        generation.confirm_live().await?;
        let credential = self.current()?;
        let response = unless_stale(generation, &[], work(&credential)).await;
        generation.confirm_live().await?;
        response.ok_or_else(|| generation.stale())?
    }

    /// Replaces the secret with the same account's next one. State stays, and no hook runs.
    ///
    /// Overlapping refreshes run `next` once: the others wait for it and return. If it fails, the
    /// old secret stays and the next in line has its try.
    ///
    /// # Errors
    ///
    /// The error of `next`; `Stale`; `NoCredential`; `Busy`; `Reentrant` from inside `next`.
    pub async fn refresh<E: From<Error>>(
        &self,
        next: impl AsyncFnOnce(&Credential) -> Result<String, E>,
    ) -> Result<(), E> {
        sync::consume_budget().await;
        let generation = self.run.generation();
        let _in_flight = InFlight::new(&**generation);
        let old = self
            .run
            .with_published(&self.name, |published| published.share())?;
        let mark = Mark::of(&*old.refreshing);
        if is_reentrant(mark) {
            let message = format!(
                "{:?} is being refreshed by the code that made this call",
                self.name
            );
            return Err(generation
                .refuse(Error::new(ErrorKind::Reentrant, message))
                .into());
        }
        let refresh = async {
            let _turn = wait_at_most(generation, "the credential", old.refreshing.lock()).await?;
            generation.confirm_live().await?;
            if Arc::ptr_eq(&self.current()?.0, &old.credential.0) {
                let new = Credential::new(&*self.name, next(&old.credential).await?);
                self.run
                    .with_published(&self.name, |published| published.credential = new)?;
                tracing::debug!(key = %generation.key(), "credential refreshed");
            }
            Ok(())
        };
        unless_stale(generation, &[mark], refresh)
            .await
            .ok_or_else(|| generation.stale())?
    }

    fn current(&self) -> Result<Credential, Error> {
        self.run
            .with_published(&self.name, |published| published.credential.share())
    }
}

impl fmt::Debug for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Capability")
            .field("name", &self.name)
            .field("run", &self.run)
            .finish()
    }
}
