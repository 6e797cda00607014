//! Earlier contents of files: private to the user, shared by all sessions, each kept once under its digest.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use tenter_core::digest::Digest;
use tenter_core::disk;
use tenter_core::error::{BestEffort, Result};
use tenter_core::folders::Folders;

const MOST_BYTES: u64 = 512 << 20;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Clone)]
pub(crate) struct Store {
    folder: PathBuf,
}

pub(crate) struct Entry {
    pub path: PathBuf,
    bytes: u64,
    /// Since it was last saved.
    pub age: Duration,
}

impl Store {
    pub(crate) fn of(folders: &Folders) -> Self {
        Self { folder: folders.saved_files() }
    }

    pub(crate) fn file(&self, digest: Digest) -> PathBuf {
        self.folder.join(digest.hex())
    }

    pub(crate) fn put(&self, bytes: &[u8]) -> Result<Digest> {
        let digest = Digest::of(bytes);
        let present = File::open(self.file(digest)).ok();
        let is_whole = |file: &File| file.metadata().is_ok_and(|file| file.len() == bytes.len() as u64);
        match present.filter(is_whole) {
            Some(file) => file.set_modified(SystemTime::now()).or_trace("mark a saved file as used"),
            None => disk::write_private(&self.file(digest), bytes)?,
        }
        Ok(digest)
    }

    /// None also if the copy is damaged.
    pub(crate) fn get(&self, digest: Digest) -> Option<Vec<u8>> {
        disk::read(&self.file(digest)).ok()?.filter(|bytes| Digest::of(bytes) == digest)
    }

    /// The most recently saved first.
    pub(crate) fn entries(&self) -> Vec<Entry> {
        let entry = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            let age = metadata.modified().ok()?.elapsed().unwrap_or_default();
            Some(Entry { path: entry.path(), bytes: metadata.len(), age })
        };
        let mut entries: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(entry).collect();
        entries.sort_by_key(|entry| entry.age);
        entries
    }

    /// Deletes what is too old, and then the oldest until the rest fits.
    pub(crate) fn trim(&self) {
        self.trim_to(MOST_BYTES);
    }

    fn trim_to(&self, most_bytes: u64) {
        let mut total = 0;
        for entry in self.entries() {
            total += entry.bytes;
            if total > most_bytes || entry.age > KEPT_FOR {
                fs::remove_file(entry.path).or_trace("delete a saved file");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_go_first_and_saving_again_makes_a_file_new() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { folder: folder.path().into() };
        let saved = |text: &str, days: u64| {
            let digest = store.put(text.as_bytes()).unwrap();
            let time = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
            File::open(store.file(digest)).unwrap().set_modified(time).unwrap();
            digest
        };
        let digests = [saved("aaaa", 3), saved("bbbb", 2), saved("cccc", 1), saved("", 31)];
        store.put(b"aaaa").unwrap();
        store.trim_to(8);
        assert_eq!(digests.map(|digest| store.get(digest).is_some()), [true, false, true, false]);
    }
}
