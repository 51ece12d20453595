//! Each kind of call against each way for its generation to end.

use super::explore::{EVICT_AFTER, IDLE_TTL, builder, explore, finish, settle, start};
use super::tool::{Journal, Log, Tool, start_body};
use crate::sync::{time, yield_now};
use crate::{
    Child, Credential, DropReason, Error, ErrorKind, Inject, Key, Run, Session, Sessions, User,
};

const BEFORE: u8 = 1;
const RACING: u8 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Call {
    Write,
    FirstUse,
    Child,
    Inject,
    Outbound,
    Refresh,
}

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Rotate,
    Clear,
    End,
    Forget,
    Expiry,
    Eviction,
}

macro_rules! races {
    ($($module:ident: $call:ident),*) => {$(
        mod $module {
            races!(@against $call: rotate Rotate, clear Clear, end End, forget Forget,
                expiry Expiry, eviction Eviction);
        }
    )*};
    (@against $call:ident: $($test:ident $ending:ident),*) => {$(
        #[test]
        fn $test() {
            super::explore(|| super::race(super::Call::$call, super::Ending::$ending));
        }
    )*};
}

races!(write: Write, first_use: FirstUse, child: Child, inject: Inject, outbound: Outbound,
    refresh: Refresh);

#[derive(Clone)]
struct World {
    sessions: Sessions,
    user: User,
    tool: Tool,
}

async fn race(call: Call, ending: Ending) {
    let sessions = builder().max_sessions_per_user(2).build();
    let (user, tool) = (sessions.user("ann").unwrap(), Tool::default());
    let world = World {
        sessions,
        user,
        tool,
    };
    let (session, run) = world.set_up().await;
    let key = run.key();
    // A handle rules eviction out, so there the call must find its session by the id.
    let handles = (ending != Ending::Eviction).then_some((session, run));
    let (session, run) = handles.unzip();
    if ending == Ending::Eviction {
        time::advance(EVICT_AFTER);
    }
    settle().await;

    let caller = start(world.clone().call(call, ending, run));
    let ender = start(world.clone().end(ending, session));
    let succeeded = caller.await;
    ender.await;

    world.check_survivors(call, ending, key, succeeded).await;
    finish(&world.sessions).await;
    check_hooks(call, ending, key, succeeded);
}

impl World {
    async fn set_up(&self) -> (Session, Run) {
        let session = self.user.open("chat").await.unwrap();
        let run = session.run().await.unwrap();
        let credential = Credential::new("api", "first");
        run.add_credential(credential).await.unwrap();
        self.tool.mark_own_and_profile(&run, BEFORE).await.unwrap();
        self.tool.mark_pair(&run, BEFORE).await.unwrap();
        Journal::with(|journal| journal.bodies_started = 0);
        (session, run)
    }

    /// Whether the call succeeded.
    async fn call(self, call: Call, ending: Ending, run: Option<Run>) -> bool {
        let run = match run {
            Some(run) => run,
            None => match self.user.get("chat").await.unwrap() {
                Some(session) => session.run().await.expect("its handle keeps it"),
                None => return false,
            },
        };
        let was_live = run.is_live();
        let outcome = self.make(call, &run).await;
        let started = Journal::with(|journal| journal.bodies_started != 0);
        assert!(was_live || !started, "a stale run started a call");
        match outcome.as_ref().map_err(Error::kind) {
            Ok(_) => assert!(was_live),
            Err(ErrorKind::Stale) => {
                assert!(!run.is_live(), "a live run was refused as stale");
                assert!(ending != Ending::Eviction, "evicted with a handle");
                assert!(ending != Ending::Expiry || !started, "expired in flight");
            }
            Err(ErrorKind::Full) if (call, ending) == (Call::Child, Ending::Eviction) => {}
            Err(kind) => panic!("refused with {kind:?}"),
        }
        if let Ok(Some(child)) = &outcome
            && !matches!(ending, Ending::Expiry | Ending::Eviction)
        {
            run.stale().await;
            assert!(!child.is_live(), "a child outlived its parent");
        }
        outcome.is_ok()
    }

    async fn make(&self, call: Call, run: &Run) -> Result<Option<Child>, Error> {
        match call {
            Call::Write => self.tool.mark_own_and_profile(run, RACING).await?,
            Call::FirstUse => self.tool.mark_lazy(run, RACING).await?,
            Call::Child => {
                let child = run.child().await?;
                assert_eq!(self.tool.pair(&child).await?, [[BEFORE], [BEFORE]]);
                return Ok(Some(child));
            }
            Call::Inject => match self.tool.inject(Some(run)).await?.as_str() {
                "" => return Err(self.tool.pair(run).await.expect_err("only if it is stale")),
                text => assert_eq!(text.matches("[1]").count(), 2, "{text}"),
            },
            Call::Outbound => {
                let (secret, live_at_the_end) = (run.capability("api")?)
                    .call(async |credential| {
                        start_body();
                        yield_now().await;
                        Ok::<_, Error>((credential.expose().to_owned(), run.is_live()))
                    })
                    .await?;
                assert_eq!(secret, "first");
                assert!(live_at_the_end, "a late response was handed over");
            }
            Call::Refresh => {
                (run.capability("api")?)
                    .refresh(async |old| {
                        start_body();
                        yield_now().await;
                        Ok::<_, Error>(format!("{}, refreshed", old.expose()))
                    })
                    .await?;
            }
        }
        Ok(None)
    }

    async fn end(self, ending: Ending, session: Option<Session>) {
        match (ending, &session) {
            (Ending::Rotate, Some(session)) => {
                let credential = Credential::new("api", "second");
                session.rotate(credential).await.unwrap();
            }
            (Ending::Clear, Some(session)) => drop(session.clear().await.unwrap()),
            (Ending::End, Some(session)) => session.end().await.unwrap(),
            (Ending::Forget, _) => self.user.forget().await.unwrap(),
            (Ending::Expiry, _) => return time::advance(IDLE_TTL),
            _ => {
                let flood = [self.user.run("a").await, self.user.run("b").await];
                let mut refusals = flood.iter().filter_map(|run| run.as_ref().err());
                return assert!(refusals.all(|error| error.kind() == ErrorKind::Full));
            }
        }
        let owed = Journal::with(|journal| journal.owed_hooks);
        assert_eq!(owed, 0, "it returned before its hooks had run");
    }

    /// Whatever the id leads to now has all of the old state or none of it.
    async fn check_survivors(&self, call: Call, ending: Ending, key: Key, succeeded: bool) {
        let Some(session) = self.user.get("chat").await.unwrap() else {
            assert!(!matches!(ending, Ending::Rotate | Ending::Clear));
            return assert!(ending != Ending::Eviction || !succeeded, "evicted in use");
        };
        let run = session.run().await.unwrap();
        let survived = run.key() == key;
        assert_eq!(
            survived,
            matches!(ending, Ending::Expiry | Ending::Eviction)
        );
        assert!(!matches!(ending, Ending::End | Ending::Forget));

        let left = self.tool.left.peek(&run, Log::marks).await.unwrap();
        assert_eq!(left, survived.then(|| vec![BEFORE]));
        let lazy = self.tool.lazy.peek(&run, Log::marks).await.unwrap();
        let kept = survived && succeeded && call == Call::FirstUse;
        assert_eq!(lazy, kept.then(|| vec![RACING]));

        let expected = match ending {
            Ending::Rotate => "second",
            _ if call == Call::Refresh && succeeded => "first, refreshed",
            _ => "first",
        };
        let api = run.capability("api").unwrap();
        let secret = api.call(async |it| Ok::<_, Error>(it.expose().to_owned()));
        assert_eq!(secret.await.unwrap(), expected);
    }
}

fn check_hooks(call: Call, ending: Ending, key: Key, succeeded: bool) {
    let wrote = call == Call::Write && succeeded;
    let ([own], [profile]) = (
        &Journal::hooks_of("own")[..],
        &Journal::hooks_of("profile")[..],
    ) else {
        panic!("one hook for each value");
    };
    assert!(
        !wrote || own.marks == [BEFORE, RACING],
        "an update was lost"
    );
    assert_eq!(profile.marks.contains(&RACING), wrote, "the user's value");
    if call == Call::FirstUse && succeeded {
        assert_eq!(Journal::hooks_of("lazy")[0].marks, [RACING]);
    }

    let reasons: &[_] = match ending {
        Ending::Rotate => &[DropReason::Revoked],
        Ending::Clear => &[DropReason::Cleared],
        Ending::End | Ending::Forget => &[DropReason::Ended],
        Ending::Expiry => &[DropReason::Expired, DropReason::Shutdown],
        Ending::Eviction => &[DropReason::Evicted, DropReason::Shutdown],
    };
    assert!(own.key == key && reasons.contains(&own.reason), "{own:?}");

    let hooks = Journal::with(|journal| journal.hooks.clone());
    let ranks = hooks.iter().map(|it| (!it.is_child, it.field == "profile"));
    assert!(ranks.is_sorted(), "children, root, user: {hooks:?}");
}
