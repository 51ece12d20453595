//! The tools that the tour calls. One `Workspace` serves every conversation.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use session_scoped::{Dropped, Error, Run, session_scoped};
use tokio::fs;

#[session_scoped]
#[derive(Default)]
pub struct Workspace {
    /// Ordinary: the same for every session.
    root: PathBuf,
    /// A sub-agent starts with none.
    #[session]
    notes: Vec<String>,
    /// A sub-agent starts with a snapshot. They also go into the system message.
    #[session(inherit = copy, inject)]
    todos: Vec<String>,
    /// One set for a session and all of its sub-agents.
    #[session(inherit = share)]
    read: HashSet<String>,
    #[session(on_drop = remove_scratch)]
    scratch: Option<PathBuf>,
}

#[session_scoped]
impl Workspace {
    pub fn new(root: PathBuf) -> Self {
        Self {
            root,
            ..Self::default()
        }
    }

    pub async fn add_note(&mut self, run: &Run, text: &str) -> Result<Vec<String>, Error> {
        self.notes.push(text.into());
        Ok(self.notes.clone())
    }

    pub async fn add_todo(&mut self, run: &Run, text: &str) -> Result<Vec<String>, Error> {
        self.todos.push(text.into());
        Ok(self.todos.clone())
    }

    pub async fn todos(&self, run: &Run) -> Result<Vec<String>, Error> {
        Ok(self.todos.clone())
    }

    /// A slow call, which holds the todos until `model` has answered.
    pub async fn plan(
        &mut self,
        run: &Run,
        model: impl Future<Output = &'static str>,
    ) -> Result<usize, Error> {
        self.todos.push("think".into());
        let step = model.await;
        self.todos.push(step.into());
        Ok(self.todos.len())
    }

    pub async fn read_file(&mut self, run: &Run, name: &str) -> io::Result<String> {
        let text = fs::read_to_string(self.root.join(name)).await?;
        self.read.insert(name.into());
        Ok(text)
    }

    /// Refuses to overwrite a file that this session has not read. Gives the bytes written.
    pub async fn write_file(&mut self, run: &Run, name: &str, text: &str) -> io::Result<usize> {
        let path = self.root.join(name);
        if !self.read.contains(name) && fs::try_exists(&path).await? {
            return Err(io::Error::other(format!("read {name} first")));
        }
        fs::write(path, text).await?;
        self.read.insert(name.into());
        Ok(text.len())
    }

    /// Adds the signed-in account's open ticket to the todo list.
    pub async fn import_ticket(&mut self, run: &Run) -> io::Result<Vec<String>> {
        let tracker = run.capability("tracker")?;
        // A folder stands in for the tracker's API: each token opens one file.
        let ticket = tracker
            .call(async |token| fs::read_to_string(self.root.join(token.expose())).await)
            .await?;
        self.todos.push(ticket);
        Ok(self.todos.clone())
    }

    pub async fn scratch_folder(&mut self, run: &Run) -> io::Result<PathBuf> {
        let path = self.root.join(run.key().to_string());
        self.scratch = Some(path.clone());
        fs::create_dir_all(&path).await?;
        Ok(path)
    }
}

fn remove_scratch(scratch: Option<PathBuf>, Dropped { reason, .. }: Dropped) {
    if let Some(path) = scratch {
        let removed = std::fs::remove_dir_all(path).map(|()| "removed");
        crate::show(&format!("hook, on {reason:?}"), removed);
    }
}
