use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

/// An MCP server with a todo list, guarded file access and memory for each conversation.
///
/// It speaks over standard input and output unless you pass --http.
#[derive(clap::Parser)]
#[command(name = "workspace-server", version)]
pub struct Cli {
    /// The folder whose files the tools may read and write
    #[arg(long, value_name = "DIR")]
    pub root: PathBuf,

    /// Serve streamable HTTP at /mcp. ADDR is IP:PORT, or a port on loopback [default: 8000]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    #[arg(num_args = 0..=1, default_missing_value = "8000")]
    pub http: Option<SocketAddr>,

    /// Require a bearer token from FILE, which has a line "USER TOKEN" for each
    #[arg(long, value_name = "FILE", requires = "http")]
    pub tokens: Option<PathBuf>,

    /// Also accept this name in the Host header. May be repeated
    #[arg(long, value_name = "NAME", requires = "tokens")]
    pub allow_host: Vec<String>,

    /// Keep sessions in Valkey or Redis, such as redis://127.0.0.1:6379, for replicas and restarts
    #[arg(
        long,
        value_name = "URL",
        env = "WORKSPACE_VALKEY",
        hide_env_values = true
    )]
    #[expect(clippy::doc_markdown, reason = "this is the text of --help")]
    pub valkey: Option<String>,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = ["localhost:", ":"]
        .iter()
        .find_map(|loopback| text.strip_prefix(loopback));
    match port.unwrap_or(text).parse() {
        Ok(port) => Ok(SocketAddr::new(Ipv4Addr::LOCALHOST.into(), port)),
        Err(_) => text
            .parse()
            .map_err(|_| "expected a port or IP:PORT, such as 8000 or 127.0.0.1:8000"),
    }
}
