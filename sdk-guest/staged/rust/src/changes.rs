//! The files that a check is about: those just edited, or those that the agent touched.

pub use crate::bindings::tenter::plugin::changes::{ChangedFile, LineRange};
pub use crate::host::changes::{compare_with, files, lines, retries};

/// The changed files that still exist, relative to the project.
pub fn paths() -> crate::Result<Vec<String>> {
    Ok(files()?.into_iter().filter(|file| !file.deleted).map(|file| file.path).collect())
}

impl LineRange {
    /// Whether `line` is in the range.
    pub fn contains(&self, line: u32) -> bool {
        (self.first..=self.last).contains(&line)
    }
}
