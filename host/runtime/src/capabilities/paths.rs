//! Where paths lead, which needs no grant.

use tenter_core::disk::path_text;
use wasmtime::component::HasSelf;

use crate::capabilities::interface::Interface;
use crate::sandbox::Sandbox;
use crate::wit;
use crate::wit::paths::Place;

pub(crate) const INTERFACE: Interface = Interface {
    name: "paths",
    capabilities: &[],
    link: |linker| wit::paths::add_to_linker::<_, HasSelf<_>>(linker, |sandbox| sandbox),
};

impl wit::paths::Host for Sandbox {
    fn resolve(&mut self, path: String, folder: Option<String>) -> Place {
        self.facts().paths.resolve(&path, folder.as_deref())
    }

    fn project(&mut self) -> String {
        path_text(&self.workspace().project.root)
    }

    fn home(&mut self) -> String {
        path_text(&self.workspace().folders.home)
    }

    fn own_paths(&mut self) -> Vec<String> {
        self.facts().paths.own_paths().iter().map(|path| path_text(path)).collect()
    }
}
