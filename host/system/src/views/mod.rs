//! Running a program on a throwaway view of a project, in which some files are as they were earlier.
//!
//! An overlay is exact and costs nothing, as the program sees the project at its own path. Where the system allows
//! no mounts, the view is a copy.

mod copy;
#[cfg(target_os = "linux")]
mod overlay;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use tenter_core::error::{Context, Result};

use crate::cleanup::ScratchFolder;
use crate::programs::{Launch, Output};

/// Its paths are relative to the project.
pub struct Layout {
    pub replacements: BTreeMap<PathBuf, Replacement>,
    /// The project's own files, as against those that are built or installed.
    pub sources: BTreeSet<PathBuf>,
}

pub enum Replacement {
    File { bytes: Vec<u8>, executable: bool },
    Link(PathBuf),
    Absent,
}

pub struct View {
    root: PathBuf,
    layout: Layout,
    folder: ScratchFolder,
    /// Set once an overlay has proved impossible.
    copy: Option<PathBuf>,
}

impl View {
    pub fn new(root: &Path, layout: Layout) -> Result<Self> {
        Ok(Self { root: root.into(), layout, folder: ScratchFolder::create()?, copy: None })
    }

    /// Also gives where the program saw the project. May confine the calling thread for good.
    pub fn run_on_this_thread(&mut self, launch: &Launch) -> Result<(Output, PathBuf)> {
        #[cfg(target_os = "linux")]
        if self.copy.is_none() {
            match overlay::run(&self.root, &self.layout, self.folder.path(), launch) {
                Ok(output) => return Ok((output, self.root.clone())),
                Err(error) => tracing::debug!(%error, "no overlay, so the project is copied"),
            }
        }
        let copy = match self.copy.clone() {
            Some(copy) => copy,
            None => copy::make(&self.root, &self.layout, self.folder.path(), launch.deadline)
                .context(format_args!("cannot copy {}", self.root.display()))?,
        };
        let copy = self.copy.insert(copy);
        Ok((copy::run(&self.root, copy, &self.layout, launch)?, copy.clone()))
    }
}

impl Layout {
    /// Whether the view shows other files than the project has. A build of those must not be left in a folder outside,
    /// where the next real build would take it for fresh.
    fn differs(&self) -> bool {
        !self.replacements.is_empty()
    }

    /// `folder` must not have these paths yet. `hide` is called for each that is absent.
    fn write_into(&self, folder: &Path, hide: fn(&Path) -> io::Result<()>) -> io::Result<()> {
        for (path, replacement) in &self.replacements {
            // A file at the start can have become a folder, whose files need no hiding.
            if path.ancestors().skip(1).any(|above| self.replacements.contains_key(above)) {
                continue;
            }
            let file = folder.join(path);
            let parent = file.parent().unwrap_or(folder);
            fs::create_dir_all(parent)?;
            if !parent.canonicalize()?.starts_with(folder) {
                return Err(io::Error::other(format!("a link leads {} out of the view", path.display())));
            }
            match replacement {
                Replacement::File { bytes, executable } => {
                    fs::write(&file, bytes)?;
                    fs::set_permissions(
                        &file,
                        Permissions::from_mode(if *executable { 0o755 } else { 0o644 }),
                    )?;
                }
                Replacement::Link(target) => symlink(target, &file)?,
                Replacement::Absent => hide(&file)?,
            }
        }
        Ok(())
    }
}
