//! A handler's future behaves like that of any `async fn`.

use std::fmt::Write;
use std::rc::Rc;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use session_scoped::{Error, Run, session_scoped};
use tokio::task::yield_now;

use crate::two_runs;

type BoxError = Box<dyn std::error::Error + Send + Sync>;

struct Request {
    size: usize,
    _permit: Arc<()>,
}

#[session_scoped]
#[derive(Default)]
struct Tool {
    name: String,
    #[session]
    items: Vec<usize>,
}

#[session_scoped]
impl Tool {
    async fn add(
        &mut self,
        run: &Run,
        request: Request,
        _unused: Arc<()>,
        mut extra: usize,
    ) -> Result<usize, Error> {
        const FACTOR: usize = 2;

        yield_now().await;
        extra *= FACTOR;
        self.items.push(request.size + extra);
        Ok(self.items.len())
    }

    async fn borrows(
        &self,
        run: &Run,
        out: &mut (dyn Write + Send),
        labels: &[&str],
    ) -> Result<&str, BoxError> {
        for (item, label) in self.items.iter().zip(labels) {
            yield_now().await;
            write!(out, "{label}{item}")?;
        }
        Ok(&self.name)
    }

    async fn visit<F>(&self, run: &Run, visit: F) -> Result<usize, Error>
    where
        F: for<'a> Fn(&'a usize) -> BoxFuture<'a, usize>,
    {
        let mut total = 0;
        for item in &self.items {
            total += visit(item).await;
        }
        Ok(total)
    }

    async fn not_send(&self, run: &Run, shared: Rc<usize>) -> Result<Rc<usize>, Error> {
        yield_now().await;
        Ok(Rc::new(*shared + self.items.len()))
    }

    async fn descend(&mut self, run: &Run, levels: usize) -> Result<usize, Error> {
        self.items.push(levels);
        if levels == 0 {
            return Ok(self.items.len());
        }
        let child = run.child().await?;
        Ok(self.items.len() + Box::pin(self.descend(&child, levels - 1)).await?)
    }
}

fn request(permit: &Arc<()>) -> Request {
    Request {
        size: 1,
        _permit: Arc::clone(permit),
    }
}

#[tokio::test]
async fn it_owns_its_arguments_and_does_nothing_until_polled() {
    let (tool, (a, _), permit) = (Tool::default(), two_runs().await, Arc::new(()));
    let unpolled = tool.add(&a, request(&permit), Arc::clone(&permit), 0);
    assert_eq!(Arc::strong_count(&permit), 3);
    assert_eq!(
        tool.add(&a, request(&Arc::new(())), Arc::new(()), 0)
            .await
            .unwrap(),
        1
    );
    drop(unpolled);
    assert_eq!(Arc::strong_count(&permit), 1);
    assert_eq!(tool.items.read(&a, Vec::len).await.unwrap(), 1);
}

#[tokio::test]
async fn it_is_send_whatever_it_borrows() {
    let (a, _) = two_runs().await;
    let task = tokio::spawn(async move {
        let (tool, mut out) = (Tool::default(), String::new());
        tool.add(&a, request(&Arc::new(())), Arc::new(()), 3)
            .await?;
        let name = tool.borrows(&a, &mut out, &["#"]).await?;
        let total = tool
            .visit(&a, |item| Box::pin(async move { item + 1 }))
            .await?;
        let count = tool.descend(&a, 2).await?;
        Ok::<_, BoxError>(format!("{name}{out} {total} {count}"))
    });
    assert_eq!(task.await.unwrap().unwrap(), "#7 8 4");
}

#[tokio::test]
async fn it_need_not_be_send() {
    let (tool, (a, _)) = (Tool::default(), two_runs().await);
    assert_eq!(*tool.not_send(&a, Rc::new(5)).await.unwrap(), 5);
}
