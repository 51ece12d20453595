//! Starts and stops `valkey-server` or `redis-server`.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use redis::FromRedisValue;

/// One server, or the nodes of a cluster. They are killed when this is dropped.
pub struct Store(pub Vec<Server>);

pub struct Server {
    pub port: u16,
    process: Child,
    options: Vec<String>,
    folder: tempfile::TempDir,
}

impl Store {
    pub fn single(options: &[&str]) -> Self {
        Self(vec![Server::start(options)])
    }

    /// Forming a cluster takes seconds, so the tests that are running share one.
    pub fn shared_cluster() -> Arc<Self> {
        static RUNNING: Mutex<Weak<Store>> = Mutex::new(Weak::new());
        let mut running = RUNNING.lock().unwrap();
        running.upgrade().unwrap_or_else(|| {
            let cluster = Arc::new(Self::cluster(&[]));
            *running = Arc::downgrade(&cluster);
            cluster
        })
    }

    pub fn cluster(options: &[&str]) -> Self {
        let mut nodes: Vec<(Server, String)> = Vec::new();
        for slots in [["0", "5460"], ["5461", "10922"], ["10923", "16383"]] {
            let bus = free_port().to_string();
            let node = Server::start(
                &[
                    &["--cluster-enabled", "yes", "--cluster-port", &bus],
                    options,
                ]
                .concat(),
            );
            node.ask::<()>(&["CLUSTER", "ADDSLOTSRANGE", slots[0], slots[1]]);
            for (other, bus) in &nodes {
                node.ask::<()>(&["CLUSTER", "MEET", "127.0.0.1", &other.port.to_string(), bus]);
            }
            nodes.push((node, bus));
        }
        let is_up = |(node, _): &(Server, _)| {
            node.ask::<String>(&["CLUSTER", "INFO"])
                .contains("state:ok")
        };
        wait_until("the cluster has formed", || nodes.iter().all(is_up));
        Self(nodes.into_iter().map(|(node, _)| node).collect())
    }

    pub fn url(&self) -> String {
        self.0[0].url()
    }
}

impl Server {
    fn start(options: &[&str]) -> Self {
        let (port, folder) = (free_port(), tempfile::tempdir().unwrap());
        let options: Vec<_> = options.iter().map(|&option| option.to_owned()).collect();
        let server = Self {
            process: spawn(port, &folder, &options),
            port,
            options,
            folder,
        };
        server.wait_until_up();
        server
    }

    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// On the same port, with the same files.
    pub fn start_again(&mut self) {
        self.process = spawn(self.port, &self.folder, &self.options);
        self.wait_until_up();
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn connect(&self) -> redis::RedisResult<redis::Connection> {
        redis::Client::open(self.url())?.get_connection()
    }

    pub fn ask<T: FromRedisValue>(&self, words: &[&str]) -> T {
        redis::cmd(words[0])
            .arg(&words[1..])
            .query(&mut self.connect().unwrap())
            .unwrap()
    }

    fn wait_until_up(&self) {
        let ping = || redis::cmd("PING").exec(&mut self.connect()?);
        wait_until("the server answers", || ping().is_ok());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

fn spawn(port: u16, folder: &tempfile::TempDir, options: &[String]) -> Child {
    let start = |program| {
        let mut command = Command::new(program);
        command.args([
            "--bind",
            "127.0.0.1",
            "--save",
            "",
            "--port",
            &port.to_string(),
        ]);
        command
            .args(options)
            .current_dir(folder)
            .stdout(Stdio::null())
            .spawn()
    };
    start("valkey-server")
        .or_else(|_| start("redis-server"))
        .expect("install valkey-server or redis-server")
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !is_so() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
