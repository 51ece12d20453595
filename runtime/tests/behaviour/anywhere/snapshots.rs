//! Readers of plain fields get the last commit, and wait for no slow writer.

use session_scoped::{Error, ErrorKind, Inject, Run, Scoped, session_scoped};
use tokio::task::{JoinSet, yield_now};

use crate::support::{Gate, Outcome, kind, soon, waiting, with_defaults};
use crate::{paused, with};

#[session_scoped(persist = "agent")]
#[derive(Clone, Default)]
struct Agent {
    #[session(inherit = copy, inject)]
    history: Vec<String>,
    #[session(inherit = copy)]
    messages: usize,
    #[session(inherit = share)]
    goal: String,
    #[session(inherit = share, opaque)]
    sandbox: String,
    #[user(inject = String::clone)]
    language: String,
    #[user]
    greeting: String,
    #[session(init_with)]
    lazy: u8,
}

#[session_scoped]
impl Agent {
    async fn say(&mut self, run: &Run, text: &str, gate: Option<Gate>) -> Outcome {
        self.history.push(text.into());
        match gate {
            Some(gate) => gate.pass().await,
            None => yield_now().await,
        }
        self.messages += 1;
        Ok(())
    }

    async fn transcript(&self, run: &Run) -> Result<(String, usize), Error> {
        Ok((self.history.join(","), self.messages))
    }

    async fn transcript_after(&self, run: &Run, gate: Gate) -> Result<(String, usize), Error> {
        gate.pass().await;
        Ok((self.history.join(","), self.messages))
    }

    async fn answer(&mut self, run: &Run, gate: Gate) -> Result<String, Error> {
        self.messages += 1;
        gate.pass().await;
        Ok(format!("{} in {}", self.goal, self.language))
    }

    async fn language_once_free(&mut self, run: &Run) -> Result<String, Error> {
        self.messages += 1;
        Ok(self.language.clone())
    }

    async fn greet(&mut self, run: &Run, gate: Gate) -> Outcome {
        gate.pass().await;
        self.greeting = format!("hello in {}", self.language);
        Ok(())
    }

    #[reads(history)]
    async fn summarize(&mut self, run: &Run, gate: Gate) -> Result<usize, Error> {
        gate.pass().await;
        Ok(self.history.len())
    }

    async fn take_over(&mut self, run: &Run, gate: Gate) -> Outcome {
        self.goal = "the child's".into();
        self.sandbox = "the child's".into();
        gate.pass().await;
        Ok(())
    }
}

fn set(text: &'static str) -> impl FnOnce(&mut String) {
    move |value| *value = text.into()
}

on_any_back_end!(
    async fn a_slow_handler_that_only_reads_a_user_field_keeps_no_other_chat_waiting() -> Outcome {
        let (user, agent) = (with_defaults().await.user("u")?, Agent::default());
        let (one, two) = (user.run("one").await?, user.run("two").await?);
        agent.language.write(&one, set("fr")).await?;
        let first = paused!(agent, one => |gate| agent.answer(&one, gate).await);
        let second = paused!(agent, two => |gate| agent.answer(&two, gate).await);
        assert!(soon(agent.inject(Some(&two))).await?.contains("\nfr\n"));
        soon(agent.language.write(&two, set("de"))).await?;

        assert_eq!(
            [second.resume().await?, first.resume().await?],
            [" in fr"; 2]
        );
        assert_eq!(agent.language.read(&one, String::clone).await?, "de");
        Ok(())
    }

    async fn sub_agents_that_only_read_a_share_field_overlap() -> Outcome {
        let (user, agent) = (with_defaults().await.user("u")?, Agent::default());
        let (root, mut at_work) = (user.run("a").await?, Vec::new());
        agent.goal.write(&root, set("ship")).await?;
        for _ in 0..3 {
            let child = root.child().await?;
            at_work.push(paused!(agent => |gate| agent.answer(&child, gate).await));
        }
        for sub_agent in at_work {
            assert_eq!(sub_agent.resume().await?, "ship in ");
        }
        Ok(())
    }

    async fn every_reader_gets_the_last_commit_while_a_writer_is_suspended() -> Outcome {
        let (run, agent) = (with_defaults().await.run("a").await?, Agent::default());
        // In the first round the writer is the first to use the fields.
        for (messages, history) in ["", "slow"].into_iter().enumerate() {
            let writer = paused!(agent, run => |gate| agent.say(&run, "slow", Some(gate)).await);
            let expected = (history.to_owned(), messages);
            assert_eq!(soon(agent.transcript(&run)).await?, expected);
            assert_eq!(soon(agent.history.read(&run, Vec::len)).await?, messages);
            let peeked = soon(agent.history.peek(&run, Vec::len)).await?;
            assert_eq!(peeked, Some(messages));
            let prompt = soon(agent.inject(Some(&run))).await?;
            assert_eq!(prompt.matches("slow").count(), messages);
            let child = soon(run.child()).await?;

            writer.resume().await?;
            assert_eq!(agent.transcript(&child).await?, expected);
        }
        assert_eq!(agent.transcript(&run).await?, ("slow,slow".into(), 2));
        Ok(())
    }

    async fn a_reader_passes_the_writers_that_are_waiting_too() -> Outcome {
        let (run, agent) = (with_defaults().await.run("a").await?, Agent::default());
        let first = paused!(agent, run => |gate| agent.say(&run, "first", Some(gate)).await);
        let second = waiting(with!(agent, run => agent.say(&run, "second", None).await)).await;
        assert_eq!(soon(agent.transcript(&run)).await?, (String::new(), 0));
        first.resume().await.and(second.await)
    }

    async fn a_suspended_reader_keeps_its_snapshot_and_no_writer_waiting() -> Outcome {
        let (run, agent) = (with_defaults().await.run("a").await?, Agent::default());
        agent.say(&run, "before", None).await?;
        let reader = paused!(agent, run => |gate| agent.transcript_after(&run, gate).await);
        soon(agent.history.write(&run, |it| it.push("quick".into()))).await?;
        soon(agent.say(&run, "slow", None)).await?;
        soon(agent.messages.reset(&run)).await?;

        assert_eq!(reader.resume().await?, ("before".into(), 1));
        assert_eq!(
            agent.transcript(&run).await?,
            ("before,quick,slow".into(), 0)
        );
        Ok(())
    }

    async fn no_read_is_torn_across_fields() -> Outcome {
        let (run, agent) = (with_defaults().await.run("a").await?, Agent::default());
        let mut calls = JoinSet::new();
        for _ in 0..100 {
            calls.spawn(with!(agent, run => agent.say(&run, "x", None).await));
            calls.spawn(with!(agent, run => {
                let child = run.child().await?;
                for (history, messages) in [agent.transcript(&run).await?, agent.transcript(&child).await?] {
                    assert_eq!(history.matches('x').count(), messages);
                }
                Ok(())
            }));
        }
        calls.join_all().await.into_iter().collect::<Outcome>()?;
        assert_eq!(agent.transcript(&run).await?.1, 100);
        Ok(())
    }

    async fn a_snapshot_is_taken_once_the_call_has_its_locks() -> Outcome {
        let (user, agent) = (with_defaults().await.user("u")?, Agent::default());
        let run = user.run("a").await?;
        agent.language.write(&run, set("fr")).await?;
        let holder = paused!(agent, run => |gate| agent.say(&run, "slow", Some(gate)).await);
        let next = waiting(with!(agent, run => agent.language_once_free(&run).await)).await;
        soon(agent.language.write(&run, set("de"))).await?;
        holder.resume().await?;
        assert_eq!(next.await?, "de");
        Ok(())
    }

    async fn a_call_that_writes_one_user_field_holds_those_that_it_reads() -> Outcome {
        let (user, agent) = (with_defaults().await.user("u")?, Agent::default());
        let (one, two) = (user.run("one").await?, user.run("two").await?);
        agent.language.write(&one, set("fr")).await?;
        let greeter = paused!(agent, one => |gate| agent.greet(&one, gate).await);
        assert_eq!(soon(agent.language.read(&two, String::clone)).await?, "fr");
        let change =
            waiting(with!(agent, two => agent.language.write(&two, set("de")).await)).await;
        greeter.resume().await.and(change.await)?;
        assert_eq!(
            agent.greeting.read(&two, String::clone).await?,
            "hello in fr"
        );
        Ok(())
    }

    async fn a_mutable_handler_holds_its_own_fields_even_if_it_only_reads_them() -> Outcome {
        let (run, agent) = (with_defaults().await.run("a").await?, Agent::default());
        let holder = paused!(agent, run => |gate| agent.summarize(&run, gate).await);
        assert_eq!(soon(agent.history.read(&run, Vec::len)).await?, 0);
        let writer = waiting(with!(agent, run => agent.say(&run, "next", None).await)).await;
        assert_eq!(holder.resume().await?, 0);
        writer.await
    }

    async fn a_stale_readers_result_is_withheld() -> Outcome {
        let (session, agent) = (with_defaults().await.open("a").await?, Agent::default());
        let run = session.run().await?;
        agent.say(&run, "the old account's", None).await?;
        let reader = paused!(agent, run => |gate| agent.transcript_after(&run, gate).await);
        let run = session.revoke().await?;
        assert_eq!(kind(reader.resume().await), ErrorKind::Stale);

        let child = run.child().await?;
        let childs_run = Run::clone(&child);
        let ended_meanwhile = agent.history.read(&childs_run, |_| drop(child)).await;
        assert_eq!(kind(ended_meanwhile), ErrorKind::Stale);
        Ok(())
    }

    async fn a_stale_call_loses_its_draft_and_keeps_what_it_did_to_a_resource() -> Outcome {
        let (root, agent) = (with_defaults().await.run("a").await?, Agent::default());
        let child = root.child().await?;
        let run = Run::clone(&child);
        let call = paused!(agent, run => |gate| agent.take_over(&run, gate).await);
        child.end().await?;
        assert_eq!(kind(call.cancelled().await), ErrorKind::Stale);
        assert_eq!(agent.goal.read(&root, String::clone).await?, "");
        assert_eq!(
            agent.sandbox.read(&root, String::clone).await?,
            "the child's"
        );
        Ok(())
    }

    async fn a_reader_of_a_resource_waits_for_its_writer() -> Outcome {
        let (run, agent) = (with_defaults().await.run("a").await?, Agent::default());
        let writer = paused!(agent, run => |gate| agent.take_over(&run, gate).await);
        let reader =
            waiting(with!(agent, run => agent.sandbox.read(&run, String::clone).await)).await;
        writer.resume().await?;
        assert_eq!(reader.await?, "the child's");
        Ok(())
    }

    async fn only_a_reader_that_needs_a_value_waits_for_its_initializer() -> Outcome {
        let run = with_defaults().await.run("a").await?;
        let (started, mut has_started) = tokio::sync::mpsc::unbounded_channel();
        let (finish, may_finish) = tokio::sync::watch::channel(false);
        let lazy = Scoped::new().init_with(async move |_: &Run| {
            let (started, mut may_finish) = (started, may_finish);
            started.send(()).unwrap();
            may_finish.wait_for(|it| *it).await.map(|_| 7)
        });
        let agent = Agent {
            lazy,
            ..Agent::default()
        };
        let first = tokio::spawn(with!(agent, run => agent.lazy.read(&run, u8::clone).await));
        soon(has_started.recv()).await;

        assert_eq!(soon(agent.lazy.peek(&run, u8::clone)).await?, None);
        let second = waiting(with!(agent, run => agent.lazy.read(&run, u8::clone).await)).await;
        finish.send(true).unwrap();
        assert_eq!((first.await.unwrap()?, second.await?), (7, 7));
        assert!(has_started.is_empty(), "it ran twice");
        Ok(())
    }
);
