//! Every public call that can wait, stopped at each of its waits.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::SeqCst};
use std::task::Poll;
use std::time::Duration;

use session_scoped::{
    Child, Credential, Error, Inject, Run, Scoped, Session, Sessions, User, session_scoped,
};
use tokio::time::{Instant, sleep};

use crate::support::{HOOK_TIMEOUT, Outcome, SECOND, assert_empty, suspend};

#[session_scoped]
#[derive(Clone)]
struct Tool {
    #[session(init_with)]
    lazy: u8,
    /// A resource, so that its readers wait.
    #[session(inherit = copy, inject, opaque, copy_with = u8::clone)]
    first: u8,
    #[session(inherit = copy, inject)]
    second: u8,
    #[session(init_with)]
    hooked: u8,
    #[session(init_with = slow_zero)]
    plain_and_lazy: u8,
    #[user(init_with)]
    profile: u8,
}

#[session_scoped]
impl Tool {
    async fn write_all(&mut self, run: &Run) -> Outcome {
        self.lazy += 1;
        self.first += 1;
        sleep(SECOND).await;
        self.second += 1;
        self.profile += 1;
        Ok(())
    }

    async fn hold_first(&mut self, run: &Run, time: Duration) -> Outcome {
        self.first += 1;
        sleep(time).await;
        Ok(())
    }

    async fn hold_second(&mut self, run: &Run, time: Duration) -> Outcome {
        self.second += 1;
        sleep(time).await;
        Ok(())
    }
}

async fn slow_zero(_: &Run) -> Result<u8, Error> {
    sleep(SECOND).await;
    Ok(0)
}

/// A field that is slow to make and slow to drop, and counts the hooks that it is owed.
fn slow_field<O>(owed: &Arc<AtomicIsize>) -> Scoped<u8, O> {
    let (made, dropped) = (Arc::clone(owed), Arc::clone(owed));
    Scoped::new()
        .init_with(async move |_: &Run| {
            let made = made;
            sleep(SECOND).await;
            made.fetch_add(1, SeqCst);
            Ok::<_, Error>(0)
        })
        .on_drop(move |_, _| async move {
            sleep(SECOND).await;
            dropped.fetch_sub(1, SeqCst);
        })
}

/// A session in which whatever can wait has to.
struct World {
    sessions: Sessions,
    user: User,
    session: Session,
    run: Run,
    tool: Tool,
    owed: Arc<AtomicIsize>,
}

async fn next_secret(old: &Credential) -> Result<String, Error> {
    sleep(SECOND).await;
    Ok(format!("{}+", old.expose()))
}

impl World {
    async fn new() -> Result<(Self, Child), Error> {
        let (sessions, owed) = (Sessions::new(), Arc::default());
        let user = sessions.user("ann")?;
        let session = user.open("chat").await?;
        let run = session.rotate(Credential::new("api", "secret")).await?;
        let tool = Tool {
            lazy: slow_field(&owed),
            first: Scoped::new(),
            second: Scoped::new(),
            plain_and_lazy: Scoped::new(),
            hooked: slow_field(&owed),
            profile: slow_field(&owed),
        };
        let child = run.child().await?;
        tool.hooked.read(&run, |_| ()).await?;
        tool.hooked.read(&child, |_| ()).await?;

        let (busy, at) = (tool.clone(), run.clone());
        tokio::spawn(suspend(async move { busy.hold_first(&at, SECOND * 2).await }).await);
        let (busy, at) = (tool.clone(), run.clone());
        tokio::spawn(suspend(async move { busy.hold_second(&at, SECOND * 4).await }).await);
        let world = Self {
            sessions,
            user,
            session,
            run,
            tool,
            owed,
        };
        Ok((world, child))
    }

    /// Uses every field and the credential, none of which may keep it waiting.
    async fn check_usable(&self, run: &Run) -> Outcome {
        let start = Instant::now();
        let _turn = run.turn().await?;
        self.tool.write_all(run).await?;
        run.child().await?.end().await?;
        if let Ok(api) = run.capability("api") {
            api.refresh(next_secret).await?;
        }
        assert!(start.elapsed() <= SECOND * 4, "only its own sleeps");
        Ok(())
    }

    async fn check_ends_clean(&self) {
        self.sessions.shutdown().await;
        assert_empty(&self.sessions);
        assert_eq!(self.owed.load(SeqCst), 0, "hooks missed or repeated");
        assert_eq!(self.sessions.stats().failed_hooks, 0);
    }
}

/// Takes `steps` steps, each a poll or the wake-up after one. False if the call ends first.
async fn advance(mut call: Pin<&mut impl Future<Output = Outcome>>, mut steps: usize) -> bool {
    let mut is_awake = true;
    poll_fn(|cx| {
        steps = steps.saturating_sub(usize::from(!std::mem::take(&mut is_awake)));
        if steps == 0 {
            return Poll::Ready(true);
        }
        if let Poll::Ready(outcome) = call.as_mut().poll(cx) {
            outcome.unwrap();
            return Poll::Ready(false);
        }
        steps -= 1;
        if steps == 0 {
            Poll::Ready(true)
        } else {
            Poll::Pending
        }
    })
    .await
}

async fn cancel_at_each_step(call: impl AsyncFn(&World, Child) -> Outcome) -> Outcome {
    for steps in 0.. {
        let (world, child) = World::new().await?;
        let interrupted = advance(std::pin::pin!(call(&world, child)), steps).await;
        // Clean-up goes on by itself, with no further call to drive it.
        sleep(SECOND * 10).await;
        let stats = world.sessions.stats();
        if !world.run.is_live() {
            assert_eq!((stats.values, world.owed.load(SeqCst)), (0, 0), "{steps}");
        }
        assert!(stats.sessions <= 1, "a child was left at step {steps}");
        if let Ok(run) = world.user.run("chat").await {
            world.check_usable(&run).await?;
        }
        world.check_ends_clean().await;
        if !interrupted {
            assert!(steps > 2, "the call never waited");
            break;
        }
    }
    Ok(())
}

async fn abandon_at_each_step(call: impl AsyncFn(&World, Child) -> Outcome) -> Outcome {
    for steps in 0.. {
        let (world, child) = World::new().await?;
        let mut abandoned = Box::pin(call(&world, child));
        let interrupted = advance(abandoned.as_mut(), steps).await;
        // It may keep what it holds, but it cannot keep the host from starting afresh.
        let start = Instant::now();
        if world.user.forget().await.is_ok() {
            assert!(start.elapsed() <= HOOK_TIMEOUT);
            world.check_usable(&world.user.run("chat").await?).await?;
        }
        drop(abandoned);
        sleep(SECOND * 10).await;
        world.check_ends_clean().await;
        if !interrupted {
            break;
        }
    }
    Ok(())
}

macro_rules! calls {
    ($world:ident, $child:ident; $($name:ident => $call:expr,)*) => {$(
        mod $name {
            use super::*;

            #[allow(unused_variables)]
            async fn call($world: &World, $child: Child) -> Outcome {
                $call.await.map(drop)
            }

            #[tokio::test(start_paused = true)]
            async fn cancelled() -> Outcome {
                cancel_at_each_step(call).await
            }

            #[tokio::test(start_paused = true)]
            async fn never_polled_again() -> Outcome {
                abandon_at_each_step(call).await
            }
        }
    )*};
}

calls! { world, child;
    handler => world.tool.write_all(&world.run),
    read => world.tool.first.read(&world.run, |_| ()),
    write => world.tool.profile.write(&world.run, |_| ()),
    peek => world.tool.first.peek(&world.run, |_| ()),
    reset_of_a_held_value => world.tool.first.reset(&world.run),
    reset_with_a_hook => world.tool.hooked.reset(&world.run),
    first_read_of_a_plain_field => world.tool.plain_and_lazy.read(&world.run, |_| ()),
    turn => async {
        let first = world.run.turn().await?;
        let release = async {
            sleep(SECOND).await;
            drop(first);
        };
        tokio::join!(world.run.turn(), release).0
    },
    inject => world.tool.inject(Some(&world.run)),
    make_child => world.run.child(),
    end_child => child.end(),
    outbound => world.run.capability("api")?.call(next_secret),
    refresh => async {
        let api = world.run.capability("api")?;
        tokio::try_join!(api.refresh(next_secret), api.refresh(next_secret))
    },
    stale => async { tokio::join!(world.run.stale(), world.session.end()).1 },
    rotate => world.session.rotate(Credential::new("api", "other")),
    revoke => world.session.revoke(),
    clear => world.session.clear(),
    end => world.session.end(),
    end_sessions => world.user.end_sessions(),
    forget => world.user.forget(),
    sweep => async {
        drop(child);
        world.sessions.sweep().await;
        Ok(())
    },
    shutdown => async {
        world.sessions.shutdown().await;
        Ok(())
    },
}

/// These have no point at which to be cancelled. One that gains a wait belongs in the list above.
#[tokio::test(start_paused = true)]
async fn the_other_calls_never_wait() -> Outcome {
    let (world, _child) = World::new().await?;
    let calls = async {
        world.sessions.open("one").await?;
        world.sessions.run("two").await?;
        world.sessions.get("one").await?;
        let minted = world.user.create().await?;
        let run = world.user.resume(minted.id()).await?.run().await?;
        run.add_credential(Credential::new("api", "secret")).await?;
        world.tool.second.read(&world.run, |_| ()).await?;
        world.run.try_turn().await?;
        world.user.sessions().await.map(drop)
    };
    assert!(!advance(std::pin::pin!(calls), 1).await);
    world.check_ends_clean().await;
    Ok(())
}
