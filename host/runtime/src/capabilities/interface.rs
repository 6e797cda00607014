//! What each file here gives to the registry.

use tenter_policy::CapabilityKind;
use wasmtime::component::Linker;

use crate::sandbox::Sandbox;

pub(crate) type Link = fn(&mut Linker<Sandbox>) -> wasmtime::Result<()>;

/// One interface that a guest can import.
pub(crate) struct Interface {
    /// In the WIT, without the package.
    pub name: &'static str,
    /// What it takes a grant for.
    pub capabilities: &'static [CapabilityKind],
    pub(crate) link: Link,
}
