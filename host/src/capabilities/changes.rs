//! The files that a check is about.

use std::sync::Arc;

use super::Sandbox;
use crate::changes::ChangeSet;
use crate::error::Result;
use crate::event::EventKind;
use crate::patterns::any_matches;
use crate::wit::{self, changes::ChangedFile, changes::LineRange};

impl Sandbox {
    fn changes(&self) -> Result<Arc<ChangeSet>> {
        self.compared.clone().map_or_else(|| self.facts.changes(), Ok)
    }
}

impl wit::changes::Host for Sandbox {
    fn files(&mut self) -> Result<Vec<ChangedFile>, String> {
        let globs = &self.handler().files;
        let wanted = |file: &&ChangedFile| globs.is_empty() || any_matches(globs, &file.path);
        Ok(self.changes()?.files().iter().filter(wanted).cloned().collect())
    }

    fn lines(&mut self, path: String) -> Result<Vec<LineRange>, String> {
        let path = self.facts.resolve(&path, self.facts.workspace.project.root.to_str()).relative;
        Ok(self.changes()?.lines(&path)?)
    }

    fn compare_with(&mut self, revision: String) -> Result<(), String> {
        if self.facts.event.kind != EventKind::Command {
            return Err("only a command can choose what to compare with".into());
        }
        self.compared = Some(Arc::new(ChangeSet::since(&self.facts.workspace.project, Some(&revision))?));
        Ok(())
    }

    fn retries(&mut self) -> u32 {
        self.facts.retries
    }
}
