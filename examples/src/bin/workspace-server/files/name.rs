use std::fmt;
use std::io::{self, ErrorKind};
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
            let resolved = match canonicalize(dir, existing) {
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

/// On Linux, `cap-std` opens the file and asks `/proc` for its name. If a write replaces the file in
/// between, that name has " (deleted)" added to it, so it must be checked.
#[cfg(target_os = "linux")]
fn canonicalize(dir: &Dir, path: &Path) -> io::Result<PathBuf> {
    use cap_std::fs::MetadataExt;
    let identity = |path| dir.metadata(path).map(|it| (it.dev(), it.ino()));
    loop {
        let resolved = dir.canonicalize(path)?;
        let is_suspect = resolved.to_string_lossy().ends_with(" (deleted)");
        if !is_suspect || identity(resolved.clone()).ok() == Some(identity(path.into())?) {
            return Ok(resolved);
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn canonicalize(dir: &Dir, path: &Path) -> io::Result<PathBuf> {
    dir.canonicalize(path)
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Self::quote(&self.0))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::{Dir, Name};

    #[test]
    fn a_file_keeps_its_name_while_it_is_being_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let dir = Dir::open_ambient_dir(&folder, cap_std::ambient_authority()).unwrap();
        let inside = |name| folder.path().join(name);
        let resolve = |name| Name::resolve(&dir, &[], name).ok().unwrap().0;
        fs::write(inside("plan (deleted)"), "").unwrap();
        assert_eq!(resolve("plan (deleted)"), "plan (deleted)");
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| {
                for _ in 0..1000 {
                    fs::write(inside("next"), "").unwrap();
                    fs::rename(inside("next"), inside("plan")).unwrap();
                }
            });
            while !writer.is_finished() {
                assert_eq!(resolve("plan"), "plan");
            }
        });
    }
}
