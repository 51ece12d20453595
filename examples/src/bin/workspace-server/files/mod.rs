//! The files under the root. `cap-std` keeps every operation inside it.

mod list;
mod name;
mod problem;
mod read;
pub mod text;
mod write;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::Dir;
use tokio::sync::Mutex;

pub use self::name::Name;
use self::problem::{FileError, Problem};
pub use self::read::Fingerprint;

/// The most that a file may hold. More would not fit a model's context.
const MAX_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub struct Root {
    dir: Arc<Dir>,
    /// Its absolute path with links resolved, and as it was given.
    paths: Arc<[PathBuf; 2]>,
    /// Makes checking a file and replacing it one step for all sessions.
    writing: Arc<Mutex<()>>,
}

impl Root {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self {
            dir: Arc::new(Dir::open_ambient_dir(path, cap_std::ambient_authority())?),
            paths: Arc::new([path.canonicalize()?, std::path::absolute(path)?]),
            writing: Arc::default(),
        })
    }

    /// Whether `path`, a path of this process, leads to something under the root.
    pub fn contains(&self, path: &Path) -> bool {
        path.canonicalize()
            .is_ok_and(|path| path.starts_with(&self.paths[0]))
    }

    /// The one name of what `path` leads to, or would create.
    pub async fn resolve(&self, path: &str) -> Result<Name, FileError> {
        let (given, paths) = (path.to_owned(), Arc::clone(&self.paths));
        let name = self.blocking(move |dir| Name::resolve(dir, &*paths, &given));
        name.await.map_err(|problem| problem.at(&Name::quote(path)))
    }

    pub async fn list(&self, name: &Name) -> Result<String, FileError> {
        self.work_on(name, list::list).await
    }

    pub async fn read(&self, name: &Name) -> Result<(String, Fingerprint), FileError> {
        self.work_on(name, |dir, path| {
            let bytes = read::contents(&read::open(dir, path, false)?)?;
            Ok((text::decode(&bytes)?, Fingerprint::of(&bytes)))
        })
        .await
    }

    /// Replaces the file if it is still as it was `seen`, or creates it if it was not seen.
    pub async fn write(
        &self,
        name: &Name,
        text: String,
        seen: Option<Fingerprint>,
    ) -> Result<Fingerprint, FileError> {
        let turn = Arc::clone(&self.writing).lock_owned().await;
        self.work_on(name, move |dir, path| {
            let _turn = turn;
            match seen {
                Some(seen) => write::replace(dir, path, &text, seen),
                None => write::create(dir, path, &text),
            }
        })
        .await
    }

    /// Waits for the write that is under way, if any.
    pub async fn finish_writing(&self) {
        drop(self.writing.lock().await);
    }

    async fn work_on<T: Send + 'static>(
        &self,
        name: &Name,
        work: impl FnOnce(&Dir, &Path) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, FileError> {
        let path = name.path().to_owned();
        let outcome = self.blocking(move |dir| work(dir, &path)).await;
        outcome.map_err(|problem| problem.at(name))
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Dir) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let dir = Arc::clone(&self.dir);
        let outcome = tokio::task::spawn_blocking(move || work(&dir)).await;
        outcome.map_err(io::Error::from)?
    }
}
