use std::net::SocketAddr;

use anyhow::{Context, ensure};
use axum::serve::ListenerExt;
use session_scoped::{Sessions, mcp};
use tokio::net::TcpListener;

use crate::cli::Cli;
use crate::files::Root;
use crate::tokens::Tokens;
use crate::tools::Workspace;

pub async fn serve(
    server: mcp::Server<Workspace>,
    address: SocketAddr,
    cli: &Cli,
    root: &Root,
    sessions: &Sessions,
) -> anyhow::Result<()> {
    let http = server.http().configure(|mut config| {
        config.allowed_hosts.push(address.ip().to_string());
        config.allowed_hosts.extend(cli.allow_host.iter().cloned());
        // A protocol session lives in one process, and the next request may go to another.
        config.with_legacy_session_mode(cli.valkey.is_none())
    });
    let service = if let Some(path) = &cli.tokens {
        let tokens = Tokens::load(path, root, sessions)
            .with_context(|| format!("cannot use the tokens in `{}`", path.display()))?;
        http.authenticate(move |request| tokens.user(request))
    } else {
        ensure!(
            address.ip().is_loopback(),
            "anyone who can reach {address} could read and write the root; \
             pass --tokens FILE, or listen on loopback"
        );
        http.anonymous()
    };

    let listener = TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}"))?;
    eprintln!("listening on http://{}/mcp", listener.local_addr()?);
    // A reply is a few small writes, which Nagle's algorithm would hold back.
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await?;
    Ok(())
}
