//! The real file system.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::surroundings::Disk;

/// The file system of this machine.
pub struct LocalDisk;

impl Disk for LocalDisk {
    fn list(&self, folder: &Path) -> Box<dyn Iterator<Item = OsString> + '_> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        Box::new(entries.map(|entry| entry.file_name()))
    }

    fn exists(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok()
    }

    fn top_of_work_tree(&self, folder: &Path) -> Option<PathBuf> {
        let real = fs::canonicalize(folder).ok()?;
        real.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_path_buf)
    }
}
