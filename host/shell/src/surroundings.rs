//! All that the analysis learns from outside the line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Where a line would run.
pub struct Surroundings<'a> {
    /// The working folder.
    pub folder: &'a Path,
    /// The value of `~` and `$HOME`.
    pub home: &'a Path,
    /// The value of `$TMPDIR`.
    pub temp: &'a Path,
    pub disk: &'a dyn Disk,
}

/// The only way in which the analysis looks at the file system.
pub trait Disk {
    /// The names in a folder, in any order, or none if it cannot be read. It must be lazy, since the analysis
    /// gives up partway through a huge folder.
    fn list(&self, folder: &Path) -> Box<dyn Iterator<Item = OsString> + '_>;

    /// Whether anything is at this path. A broken link counts.
    fn exists(&self, path: &Path) -> bool;

    /// What `git rev-parse --show-toplevel` would print in this folder.
    fn top_of_work_tree(&self, folder: &Path) -> Option<PathBuf>;
}
