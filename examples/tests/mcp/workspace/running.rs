use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::json;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStderr, Command};

use crate::support::{Client, Era, Link, Reply};

/// A folder that holds `root`, so that a test has an outside of its own.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        fs::create_dir(scratch.inside("")).unwrap();
        scratch
    }

    pub fn inside(&self, path: impl AsRef<Path>) -> PathBuf {
        self.outside("root").join(path)
    }

    pub fn outside(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_workspace-server"));
        command
            .current_dir(&self.0)
            .args(["--root", "root"])
            .args(arguments);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.env_remove("WORKSPACE_VALKEY").kill_on_drop(true);
        command
    }
}

pub struct Process {
    child: Child,
    log: BufReader<ChildStderr>,
}

impl Process {
    pub fn spawn(scratch: &Scratch, arguments: &[&str]) -> Self {
        let mut child = scratch.command(arguments).spawn().unwrap();
        let log = BufReader::new(child.stderr.take().unwrap());
        Self { child, log }
    }

    pub async fn url(&mut self) -> String {
        let mut line = String::new();
        self.log.read_line(&mut line).await.unwrap();
        let url = line.trim().strip_prefix("listening on ");
        url.unwrap_or_else(|| panic!("{line}")).to_owned()
    }

    pub async fn connect(scratch: &Scratch, link: Link, era: Era) -> (Self, Client) {
        if link == Link::Http {
            let mut process = Self::spawn(scratch, &["--http", "0"]);
            let client = Client::http(&process.url().await, era, None).await;
            return (process, client);
        }
        let mut process = Self::spawn(scratch, &[]);
        let child = &mut process.child;
        let pipes = (child.stdout.take().unwrap(), child.stdin.take().unwrap());
        (process, Client::over(pipes, era, "test").await)
    }

    pub async fn signal(&self, signal: &str) {
        let script = format!("kill -s {signal} {}", self.child.id().unwrap());
        let status = Command::new("sh").args(["-c", &script]).status().await;
        assert!(status.unwrap().success());
    }

    /// Waits for a clean exit, and gives the rest of the log.
    pub async fn log_at_exit(mut self) -> String {
        let mut log = String::new();
        self.log.read_to_string(&mut log).await.unwrap();
        assert!(self.child.wait().await.unwrap().success(), "{log}");
        log
    }
}

/// One conversation with a server on an empty root.
pub struct Conversation {
    pub client: Client,
    pub session: String,
    _process: Process,
    pub scratch: Scratch,
}

impl Conversation {
    pub async fn new() -> Self {
        let scratch = Scratch::new();
        let (process, client) = Process::connect(&scratch, Link::Stream, Era::Modern).await;
        Self {
            session: client.start().await,
            client,
            _process: process,
            scratch,
        }
    }

    pub async fn read(&self, path: &str) -> Reply {
        self.client
            .call_in(&self.session, "read_file", json!({ "path": path }))
            .await
    }

    pub async fn write(&self, path: &str, text: &str) -> Reply {
        let arguments = json!({ "path": path, "text": text });
        self.client
            .call_in(&self.session, "write_file", arguments)
            .await
    }

    pub async fn list(&self, path: &str) -> Reply {
        self.client
            .call("list_directory", json!({ "path": path }))
            .await
    }

    /// Saves a file as another program would.
    pub fn save(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.scratch.inside(path), bytes).unwrap();
    }

    pub fn on_disk(&self, path: &str) -> Vec<u8> {
        fs::read(self.scratch.inside(path)).unwrap()
    }
}
