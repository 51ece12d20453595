use std::io::Read;
use std::path::Path;

use cap_fs_ext::OpenOptionsSyncExt;
use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use serde::{Deserialize, Serialize};
use session_scoped::SessionValue;
use sha2::{Digest, Sha256};

use super::{MAX_BYTES, Problem};

/// Stands for a file's bytes. Its time and size would miss a quick edit.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize, SessionValue)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub(super) fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }
}

pub(super) fn check_regular(metadata: &Metadata) -> Result<(), Problem> {
    match metadata.file_type() {
        kind if kind.is_file() => Ok(()),
        kind if kind.is_dir() => Err(Problem::Folder),
        _ => Err(Problem::Special),
    }
}

/// Opens a regular file. Opening a pipe would block, and opening a device can have effects.
pub(super) fn open(dir: &Dir, path: &Path, writable: bool) -> Result<File, Problem> {
    check_regular(&dir.symlink_metadata(path)?)?;
    // It may have been swapped since.
    let mut options = OpenOptions::new();
    let file = dir.open_with(path, options.read(true).write(writable).nonblock(true))?;
    check_regular(&file.metadata()?)?;
    Ok(file)
}

pub(super) fn contents(file: &File) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        return Err(Problem::TooLarge);
    }
    Ok(bytes)
}
