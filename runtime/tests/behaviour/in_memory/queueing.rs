//! Who goes first, and for how long a call waits.

use std::time::Duration;

use session_scoped::{Error, ErrorKind, Inject, Run, Sessions, session_scoped};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::support::{Outcome, Pair, assert_refused, done, kind};
use crate::with;

const SECOND: Duration = Duration::from_secs(1);

async fn work(time: Duration, then: impl Future<Output = Outcome>) -> Outcome {
    sleep(time).await;
    then.await
}

#[tokio::test(start_paused = true)]
async fn lock_timeout_bounds_the_waiting_for_all_fields_together() -> Outcome {
    let (run, pair, start) = (
        Sessions::new().run("a").await?,
        Pair::default(),
        Instant::now(),
    );
    let in_a = pair.in_a(&run, work(40 * SECOND, done()));
    let in_b = work(30 * SECOND, pair.in_b(&run, work(50 * SECOND, done())));
    let both = async {
        assert_refused(pair.both(&run).await, ErrorKind::Busy, "`Pair.b`");
        assert_eq!(start.elapsed(), 60 * SECOND);
        Ok(())
    };
    tokio::try_join!(biased; in_a, in_b, both).map(drop)
}

#[tokio::test(start_paused = true)]
async fn a_call_that_waits_for_one_field_keeps_nobody_from_its_others() -> Outcome {
    let (run, pair, start) = (
        Sessions::new().run("a").await?,
        Pair::default(),
        Instant::now(),
    );
    pair.in_a(&run, done()).await?;
    let nested = pair.in_b(&run, work(SECOND, pair.in_a(&run, done())));
    let beside = async {
        pair.in_a(&run, done()).await?;
        assert_eq!(start.elapsed(), Duration::ZERO);
        Ok(())
    };
    tokio::try_join!(biased; nested, pair.both(&run), pair.inject(Some(&run)), beside)?;
    assert_eq!(start.elapsed(), SECOND);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_waiter_gives_its_place_at_once_to_a_call_nested_in_the_one_it_waits_for() -> Outcome {
    let (run, pair, start) = (
        Sessions::new().run("a").await?,
        Pair::default(),
        Instant::now(),
    );
    pair.in_a(&run, pair.in_b(&run, done())).await?;
    let in_a = pair.in_a(&run, work(SECOND, done()));
    // It takes `b` while the two calls on both fields queue for `a`, and wants `a` just as that is free.
    let nested = work(
        SECOND / 2,
        pair.in_b(&run, work(SECOND / 2, pair.in_a(&run, done()))),
    );
    tokio::try_join!(biased; in_a, pair.both(&run), pair.both(&run), nested)?;
    assert_eq!(start.elapsed(), SECOND);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn two_fields_that_are_never_free_together_do_not_starve_a_call_on_both() -> Outcome {
    let (run, pair, mut streams) = (
        Sessions::new().run("a").await?,
        Pair::default(),
        JoinSet::new(),
    );
    for _ in 0..2 {
        streams.spawn(
            with!(pair, run => while pair.in_a(&run, work(SECOND, done())).await.is_ok() {}),
        );
        sleep(SECOND / 2).await;
        streams.spawn(
            with!(pair, run => while pair.in_b(&run, work(SECOND, done())).await.is_ok() {}),
        );
        sleep(SECOND / 2).await;
    }
    pair.both(&run).await.map(drop)
}

#[session_scoped]
#[derive(Clone, Default)]
struct Slow {
    #[session(init_with = load)]
    order: Vec<u8>,
    #[session(init_with = load)]
    other: Vec<u8>,
}

async fn load(_: &Run) -> Result<Vec<u8>, Error> {
    sleep(SECOND).await;
    Ok(Vec::new())
}

#[session_scoped]
impl Slow {
    async fn note(&mut self, run: &Run, number: u8) -> Outcome {
        sleep(10 * SECOND).await;
        self.order.push(number);
        Ok(())
    }

    async fn note_in_both(&mut self, run: &Run) -> Outcome {
        self.order.push(0);
        self.other.push(0);
        Ok(())
    }
}

#[tokio::test(start_paused = true)]
async fn writers_keep_their_order_through_a_first_use_and_a_reader_waits_only_for_that() -> Outcome
{
    let (run, slow, start) = (
        Sessions::new().run("a").await?,
        Slow::default(),
        Instant::now(),
    );
    let reader = async {
        assert_eq!(slow.order.read(&run, Vec::len).await?, 0);
        assert_eq!(start.elapsed(), SECOND);
        Ok(())
    };
    tokio::try_join!(biased; slow.note(&run, 1), slow.note(&run, 2), slow.note(&run, 3), reader)?;
    assert_eq!(slow.order.read(&run, Vec::clone).await?, [1, 2, 3]);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_calls_own_initializer_does_not_count_as_waiting() -> Outcome {
    let sessions = Sessions::builder().lock_timeout(SECOND * 3 / 2).build();
    let (run, slow) = (sessions.run("a").await?, Slow::default());
    // It waits a second for `order`, makes `other` in another, and then waits for `order` again.
    let brief = async {
        slow.order.read(&run, |_| ()).await?;
        sleep(SECOND / 2).await;
        let cut_short = tokio::time::timeout(SECOND * 3 / 4, slow.note(&run, 1));
        assert!(cut_short.await.is_err());
        Ok(())
    };
    tokio::try_join!(biased; brief, slow.note_in_both(&run)).map(drop)
}

#[tokio::test(start_paused = true)]
async fn a_cycle_through_an_initializer_is_refused_at_once() -> Outcome {
    let (run, pair, start) = (
        Sessions::new().run("a").await?,
        Pair::default(),
        Instant::now(),
    );
    let needs_a = pair.clone();
    let order = session_scoped::Scoped::new().init_with(async move |run: &Run| {
        let needs_a = needs_a;
        needs_a.in_a(run, done()).await.map(|()| Vec::new())
    });
    let slow = Slow {
        order,
        ..Slow::default()
    };
    let holder = pair.in_a(&run, work(SECOND, slow.order.read(&run, |_| ())));
    let (holder, initializer) = tokio::join!(biased; holder, slow.order.read(&run, |_| ()));
    assert_eq!(kind(holder), ErrorKind::Busy);
    assert_eq!(start.elapsed(), SECOND);
    initializer
}

#[session_scoped]
impl Pair {
    async fn reading_a(&self, run: &Run, inner: impl Future<Output = Outcome>) -> Outcome {
        std::hint::black_box(self.resource_a);
        inner.await
    }
}

#[tokio::test(start_paused = true)]
async fn a_nested_reader_of_a_resource_does_not_queue_behind_a_writer_who_waits_for_it() -> Outcome
{
    let (run, pair, start) = (
        Sessions::new().run("a").await?,
        Pair::default(),
        Instant::now(),
    );
    let reader = pair.reading_a(&run, work(SECOND, pair.in_b(&run, done())));
    let nested = pair.in_b(&run, work(2 * SECOND, pair.reading_a(&run, done())));
    tokio::try_join!(biased; reader, nested, pair.resource_a.write(&run, |_| ()))?;
    assert_eq!(start.elapsed(), 2 * SECOND);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_turn_holds_off_expiry_until_it_ends() -> Outcome {
    let run = Sessions::builder()
        .idle_ttl(10 * SECOND)
        .build()
        .run("a")
        .await?;
    let turn = run.turn().await?;
    sleep(100 * SECOND).await;
    drop(turn);
    let ended = Instant::now();
    run.stale().await;
    assert_eq!(ended.elapsed().as_secs(), 10);
    Ok(())
}
