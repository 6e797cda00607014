//! Downloaded plugins, which all of a user's repositories share. A file's name is its digest and nothing else.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::lock::{Lock, Scope};
use crate::digest::Digest;
use crate::disk;
use crate::error::{Context, Error, Result};
use crate::folders::Folders;
use crate::toml_file::TomlFile;

const NOTE_FORMAT: u32 = 1;

/// Says that a lock exists, so that pruning keeps what it pins.
#[derive(Serialize, Deserialize)]
struct Note {
    format: u32,
    lock: PathBuf,
}

pub(crate) fn folder(folders: &Folders) -> PathBuf {
    folders.data.join("plugins")
}

pub(crate) fn path(digest: Digest, folders: &Folders) -> PathBuf {
    folder(folders).join(format!("{}.wasm", digest.hex()))
}

/// A damaged entry counts as missing, and the next `sync` replaces it.
pub(crate) fn read(digest: Digest, folders: &Folders) -> Option<Vec<u8>> {
    disk::read(&path(digest, folders)).ok().flatten().filter(|bytes| Digest::of(bytes) == digest)
}

pub(crate) fn put(bytes: &[u8], folders: &Folders) -> Result<()> {
    let digest = Digest::of(bytes);
    match read(digest, folders) {
        Some(_) => Ok(()),
        None => disk::write_private(&path(digest, folders), bytes),
    }
}

/// Held by whatever changes the store or a lock, and never while the user is being asked.
pub(crate) fn exclusive(folders: &Folders) -> Result<File> {
    crate::locks::lock(&folders.state.join("store.lock"))
}

fn notes(folders: &Folders) -> PathBuf {
    folders.state.join("locks")
}

pub(crate) fn note_lock(scope: Scope) -> Result<()> {
    let lock = scope.lock_file();
    let note = notes(scope.folders).join(Digest::of(lock.as_os_str().as_encoded_bytes()).short());
    match disk::read_record::<Note>(&note) {
        Some(_) => Ok(()),
        None => disk::write_record(&note, &Note { format: NOTE_FORMAT, lock }),
    }
}

/// What is pinned by any lock that tenter has seen and that still exists.
pub(crate) fn pinned(folders: &Folders) -> Result<BTreeSet<Digest>> {
    let mut digests = BTreeSet::new();
    for note in entries(&notes(folders))?.iter().filter_map(|file| disk::read_record::<Note>(file)) {
        // Its project is not at hand to vouch for a link, so nothing of its text may be quoted.
        let unreadable = |_| Error::new(format_args!("cannot read the lock {}", note.lock.display()));
        let lock = TomlFile::read(&note.lock).and_then(Lock::parse).map_err(unreadable)?;
        digests.extend(lock.plugins.values().map(|pin| pin.digest));
    }
    Ok(digests)
}

/// The paths in a folder, sorted. One that does not exist has none.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        listing => listing.context(format_args!("cannot list {}", folder.display()))?,
    }
    .flatten()
    .map(|entry| entry.path())
    .collect();
    paths.sort();
    Ok(paths)
}
