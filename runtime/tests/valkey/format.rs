//! What is in the store, and that later versions can read it.

use std::collections::BTreeMap;
use std::time::Duration;

use session_scoped::DropReason::{Cleared, Ended};
use session_scoped::{Credential, ErrorKind, Memory, Scope, Sessions, session_scoped};

use crate::dump::Dump;
use crate::failures::with_own_server;
use crate::server::Store;
use crate::support::{Hooked, Notes, Outcome, assert_refused, kind};

/// `Notes` in a later version: one field has another type, and one is new.
#[session_scoped(persist = "notes")]
#[derive(Default)]
struct Changed {
    #[session]
    own: BTreeMap<String, u8>,
    #[session(inherit = copy)]
    copied: Vec<String>,
    #[session(init = 7)]
    added: u8,
}

with_own_server!(
    /// The fixture is what version 0.1.0 stored. Never change it: add one for a new format.
    async fn format_1_opens_whole() -> Outcome {
        let store = Store::single(&[]);
        let fixture: Dump = serde_json::from_str(include_str!("format-1.json")).unwrap();
        // Nothing may have expired since it was written.
        let builder = Sessions::builder().idle_ttl(Duration::MAX);
        fixture.load_into(&store.0[0]);
        let sessions = builder.valkey(store.url()).await?;
        let (notes, memory, (hooked, log)) = (Notes::default(), Memory::default(), Hooked::new());
        let stats = sessions.stats();
        assert_eq!((stats.sessions, stats.users), (4, 2));

        let user = sessions.user("zo\u{eb} {1}")?;
        let [minted, chosen] = <[String; 2]>::try_from(user.sessions().await?).unwrap();
        assert_eq!(
            notes.list(&user.resume(minted).await?.run().await?).await?,
            ["minted"]
        );
        let run = user.run(chosen).await?;
        assert_eq!(notes.all(&run).await?, ["root", "root", "root,child"]);
        assert_eq!(
            notes.all(&*run.child().await?).await?,
            ["", "root", "root,child"]
        );
        assert_eq!(
            notes
                .language(&sessions.user("idle")?.run("new").await?)
                .await?,
            "fr"
        );
        for scope in [Scope::Session, Scope::User, Scope::Global] {
            assert_eq!(
                memory.get(Some(&run), scope, "key", ()).await?.value[0],
                scope.as_str()
            );
        }

        sessions.register(&hooked)?;
        sessions.sweep().await;
        log.assert(&[("queued", Cleared)]);
        sessions.open("anonymous").await?.end().await?;
        log.assert(&[("stored", Ended)]);
        Ok(())
    }

    async fn another_format_is_refused() {
        let store = Store::single(&[]);
        store.0[0].ask::<()>(&["SET", "session-scoped:format", "2"]);
        assert_refused(
            Sessions::builder().valkey(store.url()).await,
            ErrorKind::Backend,
            "format \"2\"",
        );
    }

    async fn a_value_that_does_not_decode_is_left_intact() -> Outcome {
        let store = Store::single(&[]);
        let old = Sessions::builder()
            .valkey(store.url())
            .await?
            .run("a")
            .await?;
        let new = Sessions::builder()
            .valkey(store.url())
            .await?
            .run("a")
            .await?;
        let (notes, changed) = (Notes::default(), Changed::default());
        notes.add_everywhere(&old, "PRIVATE").await?;

        let refused = changed.own.write(&new, BTreeMap::clear).await;
        assert!(!format!("{refused:?}").contains("PRIVATE"));
        assert_refused(
            refused,
            ErrorKind::Encoding,
            "`Changed.own` does not decode",
        );
        assert_eq!(
            kind(changed.own.read(&new, |_| ()).await),
            ErrorKind::Encoding
        );
        assert_eq!(notes.list(&old).await?, ["PRIVATE"]);
        assert_eq!(changed.copied.read(&new, Vec::clone).await?, ["PRIVATE"]);
        assert_eq!(changed.added.read(&new, |added| *added).await?, 7);

        changed.own.reset(&new).await?;
        changed.own.write(&new, BTreeMap::clear).await
    }

    async fn no_id_or_secret_is_in_a_key_and_nothing_outlasts_its_session() -> Outcome {
        let store = Store::single(&[]);
        let sessions = Sessions::builder().valkey(store.url()).await?;
        let (notes, (hooked, _), user) =
            (Notes::default(), Hooked::new(), sessions.user("{PRIVATE}")?);
        let anonymous = sessions.open("}PRIVATE{").await?;
        for session in [&anonymous, &user.open("a").await?] {
            let run = session.rotate(Credential::new("mail", "PRIVATE")).await?;
            notes.add_everywhere(&run, "note").await?;
            hooked.set(&*run.child().await?, "child").await?;
            notes.own.reset(&run).await?;
        }
        notes
            .set_language(&user.run("a").await?, "fr", None)
            .await?;
        assert!(
            !serde_json::to_string(&Dump::of(&store.0[0]))
                .unwrap()
                .contains("PRIVATE")
        );

        anonymous.end().await?;
        user.forget().await?;
        sessions.sweep().await;
        Dump::of(&store.0[0]).assert_no_sessions();
        Ok(())
    }
);
