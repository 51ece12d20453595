//! The five calls that [`Sessions`](super::Sessions) and [`User`](super::User) have in common.

use std::sync::Arc;

use crate::id::{self, MINTED_PREFIX};
use crate::registry::{Address, IfAbsent, Namespace, Registry};
use crate::{Error, ErrorKind, Run, Session, sync};

/// The sessions of one user, or those that have no user.
#[derive(Clone, Copy)]
pub(crate) struct Space<'a> {
    pub registry: &'a Arc<Registry>,
    pub user: Option<&'a str>,
}

impl Space<'_> {
    #[inline]
    pub fn find(self, namespace: Namespace, id: Option<&str>) -> Option<Run> {
        self.registry.find(Address {
            namespace,
            user: self.user,
            id: id?,
        })
    }

    pub async fn reach(
        self,
        namespace: Namespace,
        id: Option<&str>,
        if_absent: IfAbsent,
    ) -> Result<Option<Run>, Error> {
        sync::consume_budget().await;
        let Self { registry, user } = self;
        if let Some(run) = self.find(namespace, id) {
            return Ok(Some(run));
        }
        let address = registry.address(namespace, user, id)?;
        #[cfg(feature = "valkey")]
        if let Some(replica) = registry.replica() {
            return Box::pin(replica.open(address, if_absent)).await;
        }
        registry.open(address, if_absent)
    }

    pub async fn run(self, namespace: Namespace, id: Option<&str>) -> Result<Run, Error> {
        let run = self.reach(namespace, id, IfAbsent::Create).await?;
        Ok(run.expect("it is created if absent"))
    }

    pub async fn open(self, id: Option<&str>) -> Result<Session, Error> {
        Ok(Session::of(&self.run(Namespace::Host, id).await?))
    }

    pub async fn get(self, id: Option<&str>) -> Result<Option<Session>, Error> {
        let minted = id.is_some_and(|id| id.starts_with(MINTED_PREFIX));
        let namespace = if minted {
            Namespace::Minted
        } else {
            Namespace::Host
        };
        Ok(self
            .reach(namespace, id, IfAbsent::Miss)
            .await?
            .as_ref()
            .map(Session::of))
    }

    pub async fn create(self) -> Result<Session, Error> {
        Ok(Session::of(
            &self.run(Namespace::Minted, Some(&id::mint()?)).await?,
        ))
    }

    pub async fn resume(self, id: Option<&str>) -> Result<Run, Error> {
        self.reach(Namespace::Minted, id, IfAbsent::Miss)
            .await?
            .ok_or_else(|| {
                let message = "this session is unknown, ended or expired; start a new session";
                self.registry
                    .refuse(None, Error::new(ErrorKind::Unknown, message))
            })
    }
}

/// Gives a type with a `space()` method the five calls.
macro_rules! session_calls {
    () => {
        /// The session with an id that the host chose, which is created if there is none.
        ///
        /// # Errors
        ///
        /// `NoSession` for an [unusable id](crate::IntoId) or a minted one; `NoUser` under
        /// `require_user`; `Full`; `Closed`.
        pub async fn open(&self, id: impl $crate::IntoId) -> Result<$crate::Session, Error> {
            self.space().open(id.id_text().as_deref()).await
        }

        /// [`open`](Self::open) and [`Session::run`](crate::Session::run) as one fast step.
        ///
        /// # Errors
        ///
        /// As for [`open`](Self::open).
        #[inline]
        pub async fn run(&self, id: impl $crate::IntoId) -> Result<$crate::Run, Error> {
            $crate::sync::consume_budget().await;
            let namespace = $crate::registry::Namespace::Host;
            // Apart from the rest, so that the common case is no state machine.
            if let Some(run) = self.space().find(namespace, id.id_text().as_deref()) {
                return Ok(run);
            }
            self.space().run(namespace, id.id_text().as_deref()).await
        }

        /// The session with this id, chosen or minted, if there is one. It never creates.
        ///
        /// For an id that a client sends, use [`resume`](Self::resume).
        ///
        /// # Errors
        ///
        /// `NoSession` for an [unusable id](crate::IntoId); `NoUser` under `require_user`; `Closed`.
        pub async fn get(&self, id: impl $crate::IntoId) -> Result<Option<$crate::Session>, Error> {
            self.space().get(id.id_text().as_deref()).await
        }

        /// A new session under a minted id: `ssid_` and 128 bits from the operating system.
        ///
        /// # Errors
        ///
        /// `NoUser` under `require_user`; `Full`; `Closed`.
        pub async fn create(&self) -> Result<$crate::Session, Error> {
            self.space().create().await
        }

        /// The session that [`create`](Self::create) minted under `id`. It finds no other kind and
        /// never creates, so it is safe for an id that a client sends.
        ///
        /// # Errors
        ///
        /// `Unknown` if there is none; otherwise as for [`get`](Self::get).
        pub async fn resume(&self, id: impl $crate::IntoId) -> Result<$crate::Session, Error> {
            Ok($crate::Session::of(
                &self.space().resume(id.id_text().as_deref()).await?,
            ))
        }
    };
}
pub(super) use session_calls;
