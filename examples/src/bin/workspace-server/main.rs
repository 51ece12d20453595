//! An MCP server with a todo list, guarded file access and memory for each conversation.

mod cli;
mod files;
mod http;
mod todos;
mod tokens;
mod tools;

use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use rmcp::service::ServerInitializeError;
use session_scoped::{Sessions, mcp};

use crate::cli::Cli;
use crate::files::Root;
use crate::tools::Workspace;

/// Over stdio, the only user is whoever started the server.
const LOCAL_USER: &str = "local";

fn main() -> ExitCode {
    let cli = Cli::parse();
    let runtime = tokio::runtime::Runtime::new().context("cannot start the runtime");
    let outcome = runtime.and_then(|runtime| {
        let outcome = runtime.block_on(run(cli));
        // Nothing can interrupt a read of standard input, so do not wait for it.
        runtime.shutdown_background();
        outcome
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run(cli: Cli) -> anyhow::Result<()> {
    let root = Root::open(&cli.root)
        .with_context(|| format!("cannot open the root `{}`", cli.root.display()))?;
    let sessions = match &cli.valkey {
        Some(url) => Sessions::builder().valkey(url).await?,
        None => Sessions::new(),
    };
    let interrupted = interrupted().context("cannot listen for signals")?;
    let tools = Workspace::new(root.clone());
    // This replica may have to run the hook of a session that it never served.
    sessions.register(&tools)?;
    let server = mcp::Server::new(tools, sessions.clone());

    let serving = async {
        // The tools outlive this, so that it is the shutdown that ends the sessions.
        let server = server.clone();
        match cli.http {
            Some(address) => http::serve(server, address, &cli, &root, &sessions).await,
            None => serve_stdio(server, &sessions).await,
        }
    };
    let outcome = tokio::select! {
        outcome = serving => outcome,
        () = interrupted => Ok(()),
    };
    sessions.shutdown().await;
    root.finish_writing().await;
    outcome
}

async fn serve_stdio(server: mcp::Server<Workspace>, sessions: &Sessions) -> anyhow::Result<()> {
    let user = sessions.user(LOCAL_USER)?;
    match server.serve_as(user, rmcp::transport::stdio()).await {
        Ok(running) => drop(running.waiting().await?),
        // A client may leave without a word, or after `server/discover` alone.
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

/// Resolves at Ctrl-C, or when a client or a service manager stops the server.
#[cfg(unix)]
fn interrupted() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Resolves at Ctrl-C.
#[cfg(windows)]
fn interrupted() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
