//! Bearer tokens, and the users that they stand for.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use session_scoped::Sessions;
use sha2::{Digest, Sha256};

use crate::files::{Root, text};

const MIN_TOKEN_LEN: usize = 16;

/// Keyed by digest, so that the time of a look-up says nothing about a token.
#[derive(Default)]
pub struct Tokens(HashMap<[u8; 32], String>);

impl Tokens {
    pub fn load(path: &Path, root: &Root, sessions: &Sessions) -> anyhow::Result<Self> {
        let bytes = std::fs::read(path)?;
        ensure!(
            !root.contains(path),
            "the file is inside the root, where every user could read it; move it out"
        );
        let mut tokens = Self::default();
        let text = text::decode(&bytes)?.replace("\r\n", "\n");
        for (line, number) in text.split(['\n', '\r']).zip(1..) {
            tokens
                .add(line, sessions)
                .with_context(|| format!("line {number}"))?;
        }
        ensure!(!tokens.0.is_empty(), "it has no line \"USER TOKEN\"");
        Ok(tokens)
    }

    fn add(&mut self, line: &str, sessions: &Sessions) -> anyhow::Result<()> {
        let words = line.split_whitespace();
        let words: Vec<_> = words.take_while(|word| !word.starts_with('#')).collect();
        let (user, token) = match words[..] {
            [] => return Ok(()),
            [user, token] => (sessions.user(user)?, token),
            _ => bail!("expected two words, \"USER TOKEN\""),
        };
        ensure!(
            token.len() >= MIN_TOKEN_LEN && token.is_ascii(),
            "a token needs {MIN_TOKEN_LEN} ASCII characters or more; try `openssl rand -hex 16`"
        );
        let earlier = self.0.insert(digest(token), user.id().to_owned());
        ensure!(
            earlier.is_none_or(|earlier| earlier == user.id()),
            "another user has the same token"
        );
        Ok(())
    }

    pub fn user(&self, request: &Parts) -> Option<String> {
        let credentials = request.headers.get(AUTHORIZATION)?.to_str().ok()?;
        let (scheme, token) = credentials.split_once(' ')?;
        let user = self.0.get(&digest(token.trim()))?;
        scheme.eq_ignore_ascii_case("Bearer").then(|| user.clone())
    }
}

fn digest(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}
