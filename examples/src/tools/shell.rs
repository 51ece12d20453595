//! A shell: each session has its own working directory and its own background process.
//!
//! It is no sandbox. A command can do whatever the server's process can.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};

use session_scoped::{Dropped, Run, session_scoped};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};

/// The most that [`Shell::exec`] reads from a command.
pub const MAX_OUTPUT: u64 = 64 * 1024;

/// Runs programs for its sessions.
#[session_scoped]
#[derive(Debug, Default)]
pub struct Shell {
    home: PathBuf,
    /// `None` until the first `cd`. A sub-agent starts where its parent is.
    #[session(inherit = copy)]
    directory: Option<PathBuf>,
    #[session(opaque, on_drop = kill)]
    job: Option<Child>,
}

async fn kill(job: Option<Child>, _: Dropped) {
    if let Some(mut job) = job
        && let Err(error) = job.kill().await
    {
        eprintln!("could not stop a session's job: {error}");
    }
}

#[session_scoped]
impl Shell {
    /// A shell whose sessions all start in `home`.
    pub fn new(home: impl Into<PathBuf>) -> Self {
        Self {
            home: home.into(),
            ..Self::default()
        }
    }

    #[helper]
    fn here(&self) -> &Path {
        self.directory.as_deref().unwrap_or(&self.home)
    }

    /// This session's working directory.
    ///
    /// # Errors
    ///
    /// If the session has ended.
    pub async fn pwd(&self, run: &Run) -> io::Result<PathBuf> {
        Ok(self.here().to_owned())
    }

    /// Changes this session's working directory.
    ///
    /// # Errors
    ///
    /// If `path` is not a directory. The session then stays where it was.
    pub async fn cd(&mut self, run: &Run, path: impl AsRef<Path>) -> io::Result<()> {
        let target = tokio::fs::canonicalize(self.here().join(path)).await?;
        if !tokio::fs::metadata(&target).await?.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        self.directory = Some(target);
        Ok(())
    }

    /// Runs a program to its end, and gives its status and what it printed.
    ///
    /// It names no scoped field, so it holds none, and a slow command delays no other call.
    ///
    /// # Errors
    ///
    /// If the program cannot start, or prints more than [`MAX_OUTPUT`].
    pub async fn exec(
        &self,
        run: &Run,
        program: &str,
        args: &[&str],
    ) -> io::Result<(ExitStatus, String)> {
        let mut command = command(&self.pwd(run).await?, program, args);
        let mut process = command.stdout(Stdio::piped()).spawn()?;
        let mut output = Vec::new();
        if let Some(stdout) = process.stdout.take() {
            let mut stdout = stdout.take(MAX_OUTPUT + 1);
            stdout.read_to_end(&mut output).await?;
            if stdout.limit() == 0 {
                return Err(io::Error::other(format!(
                    "`{program}` printed over {MAX_OUTPUT} bytes"
                )));
            }
        }
        Ok((
            process.wait().await?,
            String::from_utf8_lossy(&output).into_owned(),
        ))
    }

    /// Starts this session's background job, and gives its process id. It ends with the session.
    ///
    /// # Errors
    ///
    /// If the program cannot start, or the last job is still running.
    pub async fn start(
        &mut self,
        run: &Run,
        program: &str,
        args: &[&str],
    ) -> io::Result<Option<u32>> {
        if let Some(job) = &mut self.job
            && job.try_wait()?.is_none()
        {
            return Err(io::Error::other("a job is still running: stop it first"));
        }
        let job = command(self.here(), program, args)
            .stdout(Stdio::null())
            .spawn()?;
        Ok(self.job.insert(job).id())
    }

    /// Stops this session's background job. False if it had none.
    ///
    /// # Errors
    ///
    /// If the process cannot be killed.
    pub async fn stop(&mut self, run: &Run) -> io::Result<bool> {
        if let Some(job) = &mut self.job {
            job.kill().await?;
        }
        Ok(self.job.take().is_some())
    }
}

fn command(directory: &Path, program: &str, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    // A handler is dropped when its session ends, and its process must not outlive it.
    command.args(args).current_dir(directory).kill_on_drop(true);
    command.stdin(Stdio::null()).stderr(Stdio::null());
    command
}
