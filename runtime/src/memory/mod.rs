//! A key-value tool whose scope is chosen at run time.

mod bucket;
#[cfg(feature = "valkey")]
mod global;
mod recall;
mod scope;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;

pub use recall::Recall;
pub use scope::{Refusal, Resolution, Scope};

use self::bucket::{Bucket, ForEveryone, ForSession, ForUser};
use crate::call::{self, Access, Plan, Use};
use crate::field::{FieldDef, Stored, field};
use crate::limits::MAX_VALUE_BYTES;
use crate::sync::{Mutex, consume_budget};
use crate::{Error, ErrorKind, Persistent, Run, Scoped};

/// A JSON key-value tool with a bucket for each session, one for each user and a shared one.
///
/// A call that lacks the identity for its [`Scope`] selects no bucket at all. In particular, it never
/// lands in the shared one.
///
/// ```
/// # use session_scoped::{Error, Memory, Scope};
/// # use serde_json::json;
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Error> {
/// let memory = Memory::default();
/// memory.set(None, Scope::Global, "theme", json!("dark")).await?;
///
/// let recall = memory.get(None, Scope::Session, "theme", json!("light")).await?;
/// assert_eq!(
///     json!(recall),
///     json!({"value": "light", "found": false, "scope": "session", "resolved_scope_id": ""}),
/// );
/// # Ok(()) }
/// ```
///
/// Clones reach the same buckets. A child starts with an empty session bucket.
///
/// On a shared store all three kinds are stored. A call with no run cannot tell which store that is,
/// so [`register`](crate::Sessions::register) the memory at start-up.
#[derive(Clone, Default)]
pub struct Memory {
    session: Scoped<Bucket, ForSession>,
    user: Scoped<Bucket, ForUser>,
    shared: Arc<Mutex<Bucket>>,
    /// The shared bucket on a store.
    global: Scoped<Bucket, ForEveryone>,
    #[cfg(feature = "valkey")]
    home: Arc<global::Home>,
}

impl Memory {
    /// The value under `key`, or `fallback` if there is none or the scope is refused.
    ///
    /// # Errors
    ///
    /// None in memory, short of `Busy`; `Backend` on a shared store.
    pub async fn get(
        &self,
        run: Option<&Run>,
        scope: Scope,
        key: &str,
        fallback: impl Into<Value>,
    ) -> Result<Recall, Error> {
        let found = self
            .look(run, scope, |bucket| bucket.get(key).cloned())
            .await;
        let (value, id) = match (found, scope.resolve(run)) {
            (Err(error), _) if !Refusal::explains(&error) => return Err(error),
            (Ok(value), Resolution::Identity(id)) => (value.flatten(), id),
            (Ok(value), Resolution::Shared) => (value.flatten(), ""),
            _ => (None, ""),
        };
        let (found, resolved_scope_id) = (value.is_some(), id.to_owned());
        Ok(Recall {
            value: value.unwrap_or_else(|| fallback.into()),
            found,
            scope,
            resolved_scope_id,
        })
    }

    /// The keys, sorted.
    ///
    /// # Errors
    ///
    /// `NoSession`, `Stale` or `NoUser` if the scope is refused.
    pub async fn keys(&self, run: Option<&Run>, scope: Scope) -> Result<Vec<String>, Error> {
        Ok(self
            .look(run, scope, Bucket::keys)
            .await?
            .unwrap_or_default())
    }

    /// Stores `value` under `key`.
    ///
    /// Each bucket is capped like a value. For the shared one, that is the `max_value_bytes` of the
    /// run's registry, or its default if there is no run.
    ///
    /// # Errors
    ///
    /// `NoSession`, `Stale` or `NoUser` if the scope is refused; `TooLarge` if the bucket is past its
    /// cap or `value` is nested too deep; `Full`.
    pub async fn set(
        &self,
        run: Option<&Run>,
        scope: Scope,
        key: &str,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        let value = bucket::check_depth(value.into())?;
        self.change(run, scope, Access::PUT, |bucket| bucket.insert(key, value))
            .await
            .map(drop)
    }

    /// Removes `key`, and says whether it was there. This works on a bucket that is past a limit.
    ///
    /// # Errors
    ///
    /// `NoSession`, `Stale` or `NoUser` if the scope is refused.
    pub async fn delete(&self, run: Option<&Run>, scope: Scope, key: &str) -> Result<bool, Error> {
        let removed = self
            .change(run, scope, Access::REMOVE, |bucket| bucket.remove(key))
            .await?;
        Ok(removed.unwrap_or(false))
    }

    /// The run and field behind `scope`. `None` is the shared bucket in this process.
    async fn select<'a>(
        &'a self,
        run: Option<&'a Run>,
        scope: Scope,
    ) -> Result<Option<(Cow<'a, Run>, &'a FieldDef)>, Error> {
        consume_budget().await;
        #[cfg(feature = "valkey")]
        if let Some(run) = run {
            self.move_in(run.generation().registry())?;
        }
        let field = match scope.resolve(run) {
            Resolution::Refused(refusal) => return Err(refusal.into_error(run, scope)),
            Resolution::Identity(_) if scope == Scope::User => field(&self.user),
            Resolution::Identity(_) => field(&self.session),
            #[cfg(feature = "valkey")]
            Resolution::Shared => {
                return Ok(self
                    .global_run(run)
                    .await?
                    .map(|run| (Cow::Owned(run), field(&self.global))));
            }
            #[cfg(not(feature = "valkey"))]
            Resolution::Shared => return Ok(None),
        };
        Ok(run.map(|run| (Cow::Borrowed(run), field)))
    }

    async fn look<R>(
        &self,
        run: Option<&Run>,
        scope: Scope,
        look: impl FnOnce(&Bucket) -> R,
    ) -> Result<Option<R>, Error> {
        let Some((run, field)) = self.select(run, scope).await? else {
            return Ok(Some(look(&self.shared.lock())));
        };
        let plan = || Plan::new("Memory::read", Access::PEEK, [Use::read(field)]);
        call::run(&run, plan, Err, |[claim]| {
            Ok(claim.value().map(Stored::get).map(look))
        })
        .await
    }

    async fn change<R>(
        &self,
        run: Option<&Run>,
        scope: Scope,
        access: Access,
        change: impl FnOnce(&mut Bucket) -> R,
    ) -> Result<Option<R>, Error> {
        let Some((run, field)) = self.select(run, scope).await? else {
            let limits = run.map(|run| &run.generation().registry().limits);
            let cap = limits.map_or(MAX_VALUE_BYTES, |limits| limits.max_value_bytes);
            let mut bucket = self.shared.lock();
            if access.may_grow() && bucket.bytes() > cap {
                let message = format!(
                    "global memory is past its limit of {cap} bytes; delete some keys first"
                );
                return Err(Error::new(ErrorKind::TooLarge, message));
            }
            return Ok(Some(change(&mut bucket)));
        };
        let plan = || Plan::new("Memory::write", access, [Use::write(field)]);
        call::run(&run, plan, Err, |[claim]| {
            Ok(claim.value_mut().map(Stored::get_mut).map(change))
        })
        .await
    }
}

impl Persistent for Memory {
    fn fields(&self) -> Vec<&FieldDef> {
        vec![field(&self.session), field(&self.user), field(&self.global)]
    }

    #[cfg(feature = "valkey")]
    fn registered(&self, sessions: &crate::Sessions) -> Result<(), Error> {
        self.move_in(sessions.registry())
    }
}

/// Prints no stored data.
impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memory").finish_non_exhaustive()
    }
}
