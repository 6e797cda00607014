//! Where a path leads.

pub use crate::bindings::tenter::plugin::paths::Place;
pub use crate::host::paths::{home, own_paths, project, resolve, stamps};

impl Place {
    /// Whether the real target is the project root or inside it.
    pub fn in_project(&self) -> bool {
        self.zone == "project"
    }

    /// Whether anything is there.
    pub fn exists(&self) -> bool {
        self.kind != "missing"
    }
}
