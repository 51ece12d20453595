//! Handlers in trait impls. The trait says `&self`; the impl may say `&mut self`.

use std::sync::Arc;

use async_trait::async_trait;
use session_scoped::{Error, Run, session_scoped};

use crate::two_runs;

#[session_scoped]
#[derive(Default)]
struct Counter {
    #[session]
    count: u32,
}

trait Native<Input> {
    type Output;
    const NAME: &str;

    fn call(
        &self,
        run: &Run,
        input: Input,
    ) -> impl Future<Output = Result<Self::Output, Error>> + Send;
    async fn peek(&self, run: &Run) -> Result<Self::Output, Error>;
}

#[session_scoped]
impl Native<u32> for Counter {
    type Output = u32;
    const NAME: &str = "counter";

    async fn call(&mut self, run: &Run, input: u32) -> Result<Self::Output, Error> {
        self.add(input);
        Ok(self.count)
    }

    async fn peek(&self, run: &Run) -> Result<Self::Output, Error> {
        Ok(self.count)
    }

    #[helper]
    fn add(&mut self, step: u32) {
        self.count += step;
    }
}

#[async_trait]
trait Boxed: Send + Sync {
    async fn double(&self, run: &Run, label: &str) -> Result<String, Error>;
}

#[session_scoped]
#[async_trait]
impl Boxed for Counter {
    async fn double(&mut self, run: &Run, label: &str) -> Result<String, Error> {
        self.count *= 2;
        tokio::task::yield_now().await;
        Ok(format!("{label} {}", self.count))
    }
}

#[tokio::test]
async fn native_and_boxed_traits_share_the_state() {
    let (counter, (a, b)) = (Arc::new(Counter::default()), two_runs().await);
    assert_eq!(counter.call(&a, 2).await.unwrap(), 2);
    assert_eq!(counter.peek(&b).await.unwrap(), 0);

    let object: Arc<dyn Boxed> = counter;
    let task = tokio::spawn(async move { object.double(&a, Counter::NAME).await });
    assert_eq!(task.await.unwrap().unwrap(), "counter 4");
}
