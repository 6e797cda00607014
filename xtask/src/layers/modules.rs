//! What is known of a crate's modules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// The segments of a path, as it is written.
pub type WrittenPath = Vec<String>;
/// The names that lead from the crate's root to a module. The root has none.
pub type ModulePath = Vec<String>;
pub type Modules = BTreeMap<ModulePath, Module>;

#[derive(Default)]
pub struct Module {
    /// Relative to the repository.
    pub file: PathBuf,
    /// The names of its own items, other than modules.
    pub items: BTreeSet<String>,
    /// What each name from a `use` stands for, re-exports included.
    pub imports: BTreeMap<String, WrittenPath>,
    /// What comes before each `::*`.
    pub globs: Vec<WrittenPath>,
    /// The paths in its code and in its private imports.
    pub used: BTreeSet<WrittenPath>,
    /// The names of the macros that it calls.
    pub macros: BTreeSet<String>,
}
