//! What a changed file is measured against.

use std::path::PathBuf;

/// Where a file's earlier content is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Before {
    /// There is none, so every line is new.
    Nothing,
    Commit {
        revision: String,
        path: String,
    },
    /// A copy made when the agent session began.
    Copy(PathBuf),
}
