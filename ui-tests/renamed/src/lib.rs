//! The macros in a crate on edition 2021, where the dependency is called `state`.

#![cfg(test)]

use state::{session_scoped, Error, Run, SessionValue, Sessions};

#[derive(Default, SessionValue)]
#[session_value(crate = state)]
struct Words(Vec<String>);

#[session_scoped(crate = state)]
#[derive(Default)]
struct Tool {
    #[cfg(test)]
    #[session]
    words: Words,
}

// An impl learns the path from its struct.
#[session_scoped]
impl Tool {
    #[helper]
    fn lengths(&self) -> impl Iterator<Item = usize> + '_ {
        self.words.0.iter().map(String::len)
    }

    async fn add(&mut self, run: &Run, word: &str) -> Result<usize, Error> {
        self.words.0.push(word.to_owned());
        Ok(self.lengths().sum())
    }
}

mod facade {
    pub use state as inner;
}

/// A library's own macro, which reaches the crate through a re-export.
macro_rules! counter {
    ($name:ident) => {
        #[$crate::facade::inner::session_scoped(crate = $crate::facade::inner)]
        #[derive(Default)]
        struct $name {
            #[session]
            count: u8,
        }

        #[$crate::facade::inner::session_scoped(crate = $crate::facade::inner)]
        impl $name {
            async fn bump(&mut self, run: &Run) -> Result<u8, Error> {
                self.count += 1;
                Ok(self.count)
            }
        }
    };
}

counter!(Counter);

#[tokio::test]
async fn the_crate_can_have_any_path() -> Result<(), Error> {
    let (tool, sessions) = (Tool::default(), Sessions::new());
    let (a, b) = (sessions.run("a").await?, sessions.run("b").await?);
    assert_eq!(tool.add(&a, "one").await?, 3);
    assert_eq!(tool.add(&a, "three").await?, 8);
    assert_eq!(tool.add(&b, "four").await?, 4);
    assert_eq!(Counter::default().bump(&a).await?, 1);
    Ok(())
}
