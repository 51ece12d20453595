//! `#[cfg]` and `#[cfg_attr]` on fields, methods and statements.

use session_scoped::{Error, Inject, Run, session_scoped};

use crate::two_runs;

#[session_scoped]
#[derive(Default)]
struct Tool {
    #[cfg(not(test))]
    #[session(on_drop = missing)]
    absent: Missing,
    #[cfg(test)]
    #[session(init = 1)]
    twin: u32,
    #[cfg(not(test))]
    twin: std::sync::Mutex<Missing>,
    #[cfg_attr(test, session, cfg_attr(true, session(inject)))]
    scoped_here: String,
    #[cfg_attr(not(test), session)]
    ordinary_here: u32,
}

#[session_scoped]
impl Tool {
    #[cfg(test)]
    #[cfg_attr(test, helper)]
    fn step(&mut self) -> u32 {
        self.twin += 1;
        self.twin
    }

    #[cfg(not(test))]
    pub fn step(&mut self) -> u32 {
        self.twin
    }

    #[cfg(all(test, not(any())))]
    async fn bump(&mut self, run: &Run) -> Result<u32, Error> {
        #[cfg(not(test))]
        self.absent.touch(&self.scoped_here);
        Ok(self.step() + self.ordinary_here)
    }

    async fn note(&mut self, run: &Run, text: &str) -> Result<(), Error> {
        self.scoped_here.push_str(text);
        Ok(())
    }
}

#[tokio::test]
async fn only_the_enabled_members_count() {
    let (tool, (a, b)) = (Tool::default(), two_runs().await);
    assert_eq!(tool.bump(&a).await.unwrap(), 2);
    assert_eq!(tool.bump(&a).await.unwrap(), 3);
    assert_eq!(tool.bump(&b).await.unwrap(), 2);
}

#[tokio::test]
async fn conditional_options_apply() {
    let (tool, (a, _)) = (Tool::default(), two_runs().await);
    tool.note(&a, "remember me").await.unwrap();
    assert!(tool.inject(Some(&a)).await.unwrap().contains("remember me"));
}
