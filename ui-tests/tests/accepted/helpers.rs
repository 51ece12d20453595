//! Signatures of `#[helper]` methods. The differential test covers their bodies.

use std::str::FromStr;

use session_scoped::{Error, Run, SessionValue, session_scoped};

use crate::two_runs;

#[derive(Default, SessionValue)]
struct Private(Vec<String>);

/// A public struct whose scoped field has a private type.
#[session_scoped]
#[derive(Default)]
pub struct Log {
    separator: String,
    #[session]
    lines: Private,
}

#[session_scoped]
impl Log {
    #[helper]
    fn push(&mut self, mut line: String, (left, right): (char, char)) -> &mut String {
        line.insert(0, left);
        line.push(right);
        self.lines.0.push_mut(line)
    }

    #[helper]
    fn parsed<T: FromStr, F: Fn(&str) -> &str>(&self, trim: F) -> Option<T> {
        trim(self.lines.0.last()?).parse().ok()
    }

    #[helper]
    fn last_or<'a>(&'a self, default: &'a str) -> &'a str {
        self.lines.0.last().map_or(default, String::as_str)
    }

    #[helper]
    fn r#loop(&self) -> &str {
        &self.separator
    }

    async fn number(&mut self, run: &Run, digits: &str) -> Result<Option<u8>, Error> {
        self.push(digits.to_owned(), ('<', '0')).remove(0);
        Ok(self.parsed::<u8, fn(&str) -> &str>(str::trim))
    }

    async fn last(&self, run: &Run) -> Result<String, Error> {
        Ok([self.last_or("none"), "end"].join(self.r#loop()))
    }
}

#[tokio::test]
async fn helpers_take_patterns_generics_and_lifetimes() {
    let log = Log {
        separator: "/".into(),
        ..Log::default()
    };
    let (a, b) = two_runs().await;
    assert_eq!(log.number(&a, "4").await.unwrap(), Some(40));
    assert_eq!(log.last(&a).await.unwrap(), "40/end");
    assert_eq!(log.last(&b).await.unwrap(), "none/end");
}

#[tokio::test]
async fn a_handler_with_helpers_can_be_spawned() {
    let (a, _) = two_runs().await;
    let task = tokio::spawn(async move { Log::default().number(&a, "1").await });
    assert_eq!(task.await.unwrap().unwrap(), Some(10));
}
