//! Git, which files have changed, and who changed them.
//!
//! This crate is internal to tenter, and has no stable API.

mod baseline;
mod before;
mod change_set;
mod git;
mod git_process;
pub mod touched;

pub use baseline::Baseline;
pub use change_set::{ChangeSet, all_files};
pub use git::Git;
