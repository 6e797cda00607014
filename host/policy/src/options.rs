//! What a policy is resolved from, besides its files.

use std::path::PathBuf;

use crate::catalog::Catalog;

#[derive(Clone)]
pub struct Options {
    pub catalog: &'static Catalog,
    /// Rule packs from the command line, absolute.
    pub packs: Vec<PathBuf>,
}
