//! What the user has agreed to. It is kept outside the repository, which can therefore only ask.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Grant, widening};
use crate::digest::Digest;
use crate::disk;
use crate::error::{Error, Result};
use crate::folders::Folders;
use crate::project::Project;

const FORMAT: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Approvals {
    format: u32,
    /// By plugin name, then by publisher, so that a plugin cannot inherit approval by taking a name.
    plugins: BTreeMap<String, BTreeMap<String, Vec<Grant>>>,
    /// The fingerprints of approved signing keys.
    pub keys: BTreeSet<Digest>,
}

impl Approvals {
    /// The file for one repository and its worktrees or, without a project, for all of the user's.
    pub fn file(project: Option<&Project>, folders: &Folders) -> PathBuf {
        let name = project.map_or("user", |project| &project.id);
        folders.state.join("approvals").join(format!("{name}.json"))
    }

    /// A damaged file approves nothing.
    pub fn read(project: Option<&Project>, folders: &Folders) -> Self {
        let approvals = disk::read_record::<Self>(&Self::file(project, folders));
        approvals.filter(|approvals| approvals.format == FORMAT).unwrap_or_default()
    }

    pub fn update(
        project: Option<&Project>,
        folders: &Folders,
        change: impl FnOnce(&mut Self),
    ) -> Result<()> {
        let file = Self::file(project, folders);
        let _lock = disk::lock(&file.with_extension("lock"))?;
        let stored = disk::read_record::<serde_json::Value>(&file);
        if stored.is_some_and(|stored| stored["format"].as_u64() > Some(FORMAT.into())) {
            let error = Error::new(format_args!("{} was written by a newer tenter", file.display()));
            return Err(error.hint(crate::UPGRADE_HINT));
        }
        let mut approvals = Self { format: FORMAT, ..Self::read(project, folders) };
        change(&mut approvals);
        disk::write_record(&file, &approvals)
    }

    pub fn allow(&self, plugin: &str, publisher: &str, grant: &Grant) -> bool {
        let approved = self.plugins.get(plugin).and_then(|publishers| publishers.get(publisher));
        !grant.needs_approval() || approved.is_some_and(|grants| grants.iter().any(|had| had.covers(grant)))
    }

    pub fn approve(&mut self, plugin: &str, publisher: &str, grants: &[Grant]) {
        let approved = self.plugins.entry(plugin.into()).or_default().entry(publisher.into()).or_default();
        let new = widening(approved, grants);
        approved.extend(new.into_iter().filter(Grant::needs_approval));
    }

    pub fn forget(&mut self, plugin: &str) {
        self.plugins.remove(plugin);
    }
}
