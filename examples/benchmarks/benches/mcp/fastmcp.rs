//! `FastMCP` in a child process, from a virtual environment under `target/`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/mcp");

pub struct FastMcp {
    pub port: u16,
    child: Child,
}

impl FastMcp {
    pub fn start() -> Self {
        let venv = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fastmcp");
        run(Command::new("python3").args(["-m", "venv"]).arg(&venv));
        let python = || {
            let mut command = Command::new(venv.join("bin/python"));
            command
                .current_dir(HERE)
                .env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
            command
        };
        run(python().args(["-m", "pip", "install", "-qr", "requirements.txt"]));

        let server = python()
            .arg("fastmcp_server.py")
            .stdout(Stdio::piped())
            .spawn();
        let mut server = Self {
            port: 0,
            child: server.unwrap(),
        };
        let mut lines = BufReader::new(server.child.stdout.take().unwrap()).lines();
        let port = lines.next().expect("FastMCP did not start").unwrap();
        server.port = port.parse().unwrap();
        server
    }
}

impl Drop for FastMcp {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn run(command: &mut Command) {
    let status = command.status();
    assert!(
        status.is_ok_and(|status| status.success()),
        "{command:?} failed"
    );
}
