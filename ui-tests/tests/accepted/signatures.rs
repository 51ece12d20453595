//! What counts as a handler, and what is left alone.

use session_scoped::{Error, ErrorKind, Run, Session, Sessions, session_scoped};

use crate::{stale_run, two_runs};

type Reply<T = ()> = Result<T, String>;

#[derive(Debug, PartialEq)]
struct Summary(bool);

struct Step {
    size: u32,
}

#[session_scoped]
#[derive(Default)]
struct Tool {
    name: String,
    #[session]
    r#match: u32,
    #[session(inherit = copy)]
    copied: u32,
}

#[session_scoped]
impl Tool {
    const START: u32 = 0;

    async fn last_and_renamed(
        &mut self,
        Step { size }: Step,
        mut extra: u32,
        context: &session_scoped::Run,
    ) -> std::io::Result<u32> {
        extra *= 2;
        self.r#match += size + extra;
        Ok(self.r#match)
    }

    async fn r#async(&self, _: &Run) -> Reply<u32> {
        #![allow(clippy::identity_op)]
        Ok(self.r#match + 0)
    }

    async fn underscored(&self, _run: &Run) -> Result<&str, Box<dyn std::error::Error>> {
        Ok(&self.name[self.r#match as usize..])
    }

    async fn typed_receiver<'a>(self: &mut Self, run: &'a Run) -> Result<&'a str, Error> {
        self.r#match = Self::START;
        Ok(run.session_id())
    }

    async fn send_to(&mut self, other: &Run, run: &Run) -> Reply<u32> {
        self.r#match += 1;
        self.r#async(other).await
    }

    async fn shadows_its_run(&self, run: &Run, others: &[Run]) -> Reply<u32> {
        let mut total = self.r#match;
        for run in others {
            total += self.r#async(run).await?;
        }
        Ok(total)
    }

    async fn delegates(&mut self, run: &Run) -> Result<u32, Error> {
        self.r#match += 1;
        let child = run.child().await?;
        self.copied(&child).await
    }

    async fn copied(&self, run: &Run) -> Result<u32, Error> {
        Ok(self.copied)
    }

    async fn no_fields(&self, run: &Run) -> Reply {
        Ok(())
    }

    async fn no_result(&self, run: &Run) -> Summary {
        tokio::task::yield_now().await;
        Summary(run.is_live() && self.name.is_empty())
    }

    fn rename(&mut self, name: &str) {
        name.clone_into(&mut self.name);
    }

    async fn logout(&self, session: &Session) -> Result<u32, Error> {
        let before = self.r#match.read(&session.run().await?, |n| *n).await?;
        self.r#match.reset(&session.run().await?).await?;
        Ok(before)
    }
}

#[tokio::test]
async fn the_run_can_have_any_name_and_position() {
    let (mut tool, (a, b)) = (Tool::default(), two_runs().await);
    tool.rename("abcdef");
    assert_eq!(
        tool.last_and_renamed(Step { size: 1 }, 2, &a)
            .await
            .unwrap(),
        5
    );
    assert_eq!(tool.r#async(&b).await.unwrap(), 0);
    assert_eq!(tool.underscored(&a).await.unwrap(), "f");
    assert_eq!(tool.typed_receiver(&a).await.unwrap(), "a");
    assert_eq!(tool.r#async(&a).await.unwrap(), 0);
}

#[tokio::test]
async fn a_handler_can_call_another_for_another_session() {
    let (tool, (a, b)) = (Tool::default(), two_runs().await);
    assert_eq!(tool.send_to(&b, &a).await.unwrap(), 0);
    assert_eq!(tool.send_to(&a, &b).await.unwrap(), 1);
    assert_eq!(tool.shadows_its_run(&a, &[b]).await.unwrap(), 2);
}

#[tokio::test]
async fn an_isolated_field_can_be_held_while_a_child_is_made() {
    let (tool, (a, _)) = (Tool::default(), two_runs().await);
    tool.copied.write(&a, |n| *n = 7).await.unwrap();
    assert_eq!(tool.delegates(&a).await.unwrap(), 7);
}

#[tokio::test]
async fn a_conflict_that_the_macro_cannot_see_is_refused_at_run_time() {
    let (tool, (a, _)) = (Tool::default(), two_runs().await);
    let error = tool.send_to(&a, &a).await.unwrap_err();
    assert!(error.contains("match"), "{error}");
}

#[tokio::test]
async fn only_a_result_makes_a_method_without_fields_a_handler() {
    let (tool, run) = (Tool::default(), stale_run().await);
    let stale = tool.copied(&run).await.unwrap_err();
    assert_eq!(stale.kind(), ErrorKind::Stale);
    assert!(tool.no_fields(&run).await.is_err());
    assert!(tool.no_fields(&two_runs().await.0).await.is_ok());
    assert_eq!(tool.no_result(&run).await, Summary(false));
}

#[tokio::test]
async fn a_plain_method_can_use_a_field_directly() {
    let (tool, session) = (Tool::default(), Sessions::new().open("a").await.unwrap());
    tool.r#match
        .write(&session.run().await.unwrap(), |n| *n = 3)
        .await
        .unwrap();
    assert_eq!(tool.logout(&session).await.unwrap(), 3);
    assert_eq!(tool.logout(&session).await.unwrap(), 0);
}
