//! Writes go to a temporary file, which is renamed into place. No reader sees half of one.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use cap_tempfile::TempFile;

use super::{Fingerprint, Problem, read, text};

pub(super) fn create(root: &Dir, path: &Path, text: &str) -> Result<Fingerprint, Problem> {
    if let Ok(existing) = root.symlink_metadata(path) {
        read::check_regular(&existing)?;
        return Err(Problem::Unread);
    }
    let bytes = text::encode_like(text, &[])?;
    let (folder, name) = split(path)?;
    root.create_dir_all(folder)?;
    let dir = root.open_dir(folder)?;
    let draft = draft(&dir, &bytes, None)?;

    // A rename would replace a file that has appeared meanwhile, so claim the name first.
    match dir.open_with(name, OpenOptions::new().write(true).create_new(true)) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Err(Problem::Unread),
        claim => drop(claim?),
    }
    draft.replace(name)?;
    Ok(Fingerprint::of(&bytes))
}

pub(super) fn replace(
    root: &Dir,
    path: &Path,
    text: &str,
    seen: Fingerprint,
) -> Result<Fingerprint, Problem> {
    let (old, metadata) = unchanged(root, path, seen)?;
    let bytes = text::encode_like(text, &old)?;
    let (folder, name) = split(path)?;
    let dir = root.open_dir(folder)?;
    let draft = draft(&dir, &bytes, Some(&metadata))?;

    #[cfg(unix)]
    let _turn = lock(root, path)?;
    // Syncing the draft takes long enough for another program to save the file.
    unchanged(root, path, seen)?;
    draft.replace(name)?;
    Ok(Fingerprint::of(&bytes))
}

/// Keeps other server processes from swapping the file between our check and our swap.
/// On Windows, a lock would stop our own check from reading it.
#[cfg(unix)]
fn lock(root: &Dir, path: &Path) -> Result<std::fs::File, Problem> {
    let file = read::open(root, path, true).map_err(since_seen)?.into_std();
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(std::fs::TryLockError::WouldBlock) => Err(Problem::Locked),
        Err(std::fs::TryLockError::Error(error)) => Err(error.into()),
    }
}

/// The file's bytes and metadata, if it is writable and still as it was `seen`.
fn unchanged(root: &Dir, path: &Path, seen: Fingerprint) -> Result<(Vec<u8>, Metadata), Problem> {
    // A rename needs no permission on the file, so ask for that here.
    let current = read::open(root, path, true)
        .and_then(|file| Ok((read::contents(&file)?, file.metadata()?)));
    match current.map_err(since_seen)? {
        (bytes, _) if Fingerprint::of(&bytes) != seen => Err(Problem::Changed),
        (_, metadata) if metadata.permissions().readonly() => Err(Problem::ReadOnly),
        current => Ok(current),
    }
}

/// What it means when a file that was read before cannot be opened for writing, or read again.
fn since_seen(problem: Problem) -> Problem {
    match problem {
        Problem::NotFound | Problem::TooLarge => Problem::Changed,
        Problem::Io(error) if error.kind() == ErrorKind::PermissionDenied => Problem::ReadOnly,
        problem => problem,
    }
}

fn split(path: &Path) -> Result<(&Path, &OsStr), Problem> {
    let folder = path.parent().filter(|folder| *folder != "");
    let name = path.file_name().ok_or(Problem::Folder)?;
    Ok((folder.unwrap_or(Path::new(".")), name))
}

fn draft<'a>(dir: &'a Dir, bytes: &[u8], like: Option<&Metadata>) -> io::Result<TempFile<'a>> {
    let mut draft = TempFile::new(dir)?;
    if let Some(original) = like {
        copy_access(original, draft.as_file())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

fn copy_access(original: &Metadata, draft: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use cap_std::fs::MetadataExt;
        use std::os::unix::fs::fchown;
        // Only root can give a file away. Others keep its group, if they are in it.
        _ = fchown(draft, Some(original.uid()), None);
        _ = fchown(draft, None, Some(original.gid()));
    }
    draft.set_permissions(original.permissions())
}
