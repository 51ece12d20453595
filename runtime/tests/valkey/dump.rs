//! Everything that a server holds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::server::Server;

/// Every key of a server. Bytes that are not printable ASCII are spelled `%xx`.
#[derive(Default, Serialize, Deserialize)]
pub struct Dump {
    pub strings: BTreeMap<String, String>,
    pub hashes: BTreeMap<String, BTreeMap<String, String>>,
    pub sorted_sets: BTreeMap<String, BTreeMap<String, u64>>,
}

impl Dump {
    pub fn of(server: &Server) -> Self {
        let mut dump = Self::default();
        for key in server.ask::<Vec<String>>(&["KEYS", "*"]) {
            match server.ask::<String>(&["TYPE", &key]).as_str() {
                "string" => _ = dump.strings.insert(key.clone(), server.ask(&["GET", &key])),
                "zset" => {
                    _ = dump.sorted_sets.insert(
                        key.clone(),
                        server.ask(&["ZRANGE", &key, "0", "-1", "WITHSCORES"]),
                    );
                }
                _ => {
                    let hash: BTreeMap<String, Vec<u8>> = server.ask(&["HGETALL", &key]);
                    let spell =
                        |bytes: &[u8]| percent_encoding::percent_encode(bytes, ESCAPED).to_string();
                    dump.hashes.insert(
                        key,
                        hash.iter()
                            .map(|(name, bytes)| (name.clone(), spell(bytes)))
                            .collect(),
                    );
                }
            }
        }
        dump
    }

    #[track_caller]
    pub fn assert_no_sessions(&self) {
        assert_eq!(self.sorted_sets, BTreeMap::new());
        for hash in self.hashes.values() {
            assert!(hash.keys().eq(["last_job"]), "{hash:?}");
        }
    }

    pub fn load_into(&self, server: &Server) {
        let mut commands = redis::pipe();
        for (key, text) in &self.strings {
            commands.set(key, text);
        }
        for (key, hash) in &self.hashes {
            for (name, spelled) in hash {
                commands.hset(
                    key,
                    name,
                    percent_encoding::percent_decode_str(spelled).collect::<Vec<_>>(),
                );
            }
        }
        for (key, set) in &self.sorted_sets {
            for (member, score) in set {
                commands.zadd(key, member, score);
            }
        }
        commands.exec(&mut server.connect().unwrap()).unwrap();
    }
}

const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS.add(b'%');
