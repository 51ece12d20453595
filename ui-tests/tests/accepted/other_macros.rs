//! Handlers together with tracing, anyhow and thiserror.

use anyhow::{Context, bail, ensure};
use session_scoped::{Error, ErrorKind, Run, session_scoped};

use crate::{stale_run, two_runs};

#[derive(Debug, thiserror::Error)]
enum StackError {
    #[error("the stack is empty")]
    Empty,
    #[error(transparent)]
    Session(#[from] Error),
}

#[session_scoped]
#[derive(Debug, Default)]
struct Stack {
    #[session]
    items: Vec<u8>,
    #[session]
    label: String,
}

#[session_scoped]
impl Stack {
    #[tracing::instrument(skip(run), fields(depth), ret, err)]
    async fn push(&mut self, run: &Run, text: &str) -> anyhow::Result<usize> {
        ensure!(self.items.len() < 2, "full at {}", self.items.len());
        let item = text.parse().context("not a number")?;
        if self.items.contains(&item) {
            bail!("{item} is in {:?}", self.items);
        }
        self.items.push(item);
        tracing::info!(?self.items, %self.label, top = self.items[0], "pushed");
        Ok(self.depth())
    }

    #[helper]
    #[tracing::instrument(skip_all)]
    fn depth(&self) -> usize {
        self.items.len()
    }

    async fn pop(&mut self, run: &Run) -> Result<u8, StackError> {
        self.items.pop().ok_or(StackError::Empty)
    }
}

#[tokio::test]
async fn the_users_errors_pass_through() {
    let (stack, (a, b)) = (Stack::default(), two_runs().await);
    assert_eq!(stack.push(&a, "1").await.unwrap(), 1);
    assert_eq!(
        stack.push(&a, "1").await.unwrap_err().to_string(),
        "1 is in [1]"
    );
    assert!(matches!(stack.pop(&b).await, Err(StackError::Empty)));
}

#[tokio::test]
async fn a_refusal_becomes_the_users_error() {
    let (stack, run) = (Stack::default(), stale_run().await);
    let error = stack.push(&run, "1").await.unwrap_err();
    assert_eq!(
        error.downcast_ref::<Error>().unwrap().kind(),
        ErrorKind::Stale
    );
    assert!(matches!(stack.pop(&run).await, Err(StackError::Session(_))));
}
