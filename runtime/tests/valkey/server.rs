//! Starts and stops `valkey-server` or `redis-server`.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};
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

    /// Gives the first node of a cluster a replica, which becomes the last node.
    pub fn add_replica(&mut self, options: &[&str]) {
        let bus = free_port().to_string();
        let node = Server::start(
            &[
                &["--cluster-enabled", "yes", "--cluster-port", &bus],
                options,
            ]
            .concat(),
        );
        let (port, primary) = (
            node.port.to_string(),
            self.0[0].ask::<String>(&["CLUSTER", "MYID"]),
        );
        for other in &self.0 {
            other.ask::<()>(&["CLUSTER", "MEET", "127.0.0.1", &port, &bus]);
        }
        let follow = || {
            redis::cmd("CLUSTER")
                .arg(("REPLICATE", &primary))
                .exec(&mut node.connect()?)
        };
        wait_until("the replica knows its primary", || follow().is_ok());
        node.wait_until_in_step();
        let is_known =
            |other: &Server| other.ask::<String>(&["CLUSTER", "NODES"]).contains("slave");
        wait_until("all know the replica", || self.0.iter().all(is_known));
        self.0.push(node);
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

    /// Its connections stay open, and nothing answers.
    pub fn freeze(&self) {
        let stop = format!("kill -STOP {}", self.process.id());
        assert!(
            Command::new("sh")
                .args(["-c", &stop])
                .status()
                .unwrap()
                .success()
        );
    }

    /// For a replica.
    pub fn wait_until_in_step(&self) {
        let info = || self.ask::<String>(&["INFO", "replication"]);
        wait_until("the replica is in step", || {
            info().contains("link_status:up")
        });
    }

    /// Waits until a replica has all that this server has now.
    pub fn wait_for_replica(&self) {
        let mut commands = redis::pipe();
        commands
            .publish("marks the place", "")
            .ignore()
            .cmd("WAIT")
            .arg((1, 20_000));
        assert_eq!(commands.query(&mut self.connect().unwrap()), Ok((1,)));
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

/// The server program that is installed.
pub fn program() -> Option<&'static str> {
    static PROGRAM: OnceLock<Option<&str>> = OnceLock::new();
    let is_installed = |name: &&str| Command::new(name).arg("--version").output().is_ok();
    *PROGRAM.get_or_init(|| {
        ["valkey-server", "redis-server"]
            .into_iter()
            .find(is_installed)
    })
}

fn spawn(port: u16, folder: &tempfile::TempDir, options: &[String]) -> Child {
    Command::new(program().expect("install valkey-server or redis-server"))
        .args(["--bind", "127.0.0.1", "--save", ""])
        .args(["--port", &port.to_string()])
        .args(options)
        .current_dir(folder)
        .stdout(Stdio::null())
        .spawn()
        .unwrap()
}

/// A port that stays free while its server starts or is down. So it is below those that the system
/// hands out, is given once, and is far from where another test process begins.
fn free_port() -> u16 {
    static GIVEN: AtomicU32 = AtomicU32::new(0);
    let next = || {
        let nth = std::process::id().wrapping_mul(997) % 20_000 + GIVEN.fetch_add(1, Relaxed);
        u16::try_from(10_000 + nth % 20_000).unwrap()
    };
    std::iter::repeat_with(next)
        .take(20_000)
        .find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok())
        .expect("no port is free")
}

fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !is_so() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
