//! What `init` and `uninstall` would change. All of it is worked out before any of it is written.

use std::path::PathBuf;

#[derive(Default)]
pub struct Plan {
    pub changes: Vec<FileChange>,
    /// Files that stay as they are because they hold the user's own work.
    pub kept: Vec<PathBuf>,
}

pub struct FileChange {
    pub path: PathBuf,
    /// None deletes the file.
    pub content: Option<String>,
}
