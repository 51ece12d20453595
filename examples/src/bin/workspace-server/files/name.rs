use std::fmt;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};
use session_scoped::SessionValue;

use super::Problem;

/// The longest path, as on Linux.
const MAX_LEN: usize = 4096;

/// A path under the root with no link, `.` or `..` in it, so that one file has one name.
#[derive(Deserialize, Eq, Hash, PartialEq, Serialize, SessionValue)]
pub struct Name(String);

impl Name {
    /// `roots` are the absolute spellings of `dir`.
    pub(super) fn resolve(dir: &Dir, roots: &[PathBuf], given: &str) -> Result<Self, Problem> {
        if given.is_empty() || given.len() > MAX_LEN || given.contains('\0') {
            return Err(Problem::NoPath);
        }
        let path = Path::new(given);
        let relative = roots.iter().find_map(|root| path.strip_prefix(root).ok());
        let path = Path::new(".").join(relative.unwrap_or(path));

        // What does not exist yet keeps its spelling.
        for existing in path.ancestors() {
            let resolved = match dir.canonicalize(existing) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                resolved => resolved?,
            };
            let missing = path.components().skip(existing.components().count());
            let mut name = PathBuf::new();
            for part in resolved.components().chain(missing) {
                match part {
                    Component::Normal(part) => name.push(part),
                    Component::CurDir => {}
                    _ => return Err(Problem::NotFound),
                }
            }
            let mut name = name.to_str().ok_or(Problem::NameNotText)?.to_owned();
            if name.is_empty() {
                name.push('.');
            } else if given.ends_with('/') && !dir.is_dir(&name) {
                return Err(Problem::NoFolder);
            }
            return Ok(Self(name));
        }
        Err(Problem::NotFound)
    }

    pub(super) fn path(&self) -> &Path {
        Path::new(&self.0)
    }

    /// A path as messages and listings show it: a JSON string, which a model can pass back as it is.
    pub(super) fn quote(path: &str) -> String {
        serde_json::Value::from(&path[..path.floor_char_boundary(MAX_LEN)]).to_string()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Self::quote(&self.0))
    }
}
