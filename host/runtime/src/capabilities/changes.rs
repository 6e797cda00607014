//! The files that a check is about.

use std::sync::Arc;

use tenter_core::error::Result;
use tenter_core::event::EventKind;
use tenter_core::patterns::any_matches;
use tenter_history::ChangeSet;
use wasmtime::component::HasSelf;

use crate::capabilities::interface::Interface;
use crate::sandbox::Sandbox;
use crate::wit;
use crate::wit::changes::{ChangedFile, LineRange};

pub(crate) const INTERFACE: Interface = Interface {
    name: "changes",
    capabilities: &[],
    link: |linker| wit::changes::add_to_linker::<_, HasSelf<_>>(linker, |sandbox| sandbox),
};

impl Sandbox {
    pub(super) fn changes(&self) -> Result<Arc<ChangeSet>> {
        self.compared.clone().map_or_else(|| self.facts().changes(), Ok)
    }
}

impl wit::changes::Host for Sandbox {
    fn files(&mut self) -> Result<Vec<ChangedFile>, String> {
        let globs = &self.handler().files;
        let changes = self.changes()?;
        let wanted = changes.files().iter().filter(|file| globs.is_empty() || any_matches(globs, &file.path));
        Ok(wanted.map(|file| ChangedFile { path: file.path.clone(), deleted: file.deleted }).collect())
    }

    fn lines(&mut self, path: String) -> Result<Vec<LineRange>, String> {
        let path = self.facts().paths.resolve(&path, self.workspace().project.root.to_str()).relative;
        let ranges = self.changes()?.lines(&path)?;
        Ok(ranges.iter().map(|lines| LineRange { first: *lines.start(), last: *lines.end() }).collect())
    }

    fn compare_with(&mut self, revision: String) -> Result<(), String> {
        if self.facts().event.kind != EventKind::Command {
            return Err("only a command can choose what to compare with".into());
        }
        self.compared = Some(Arc::new(ChangeSet::since(&self.workspace().project, Some(&revision))?));
        Ok(())
    }

    fn retries(&mut self) -> u32 {
        self.retries
    }
}
