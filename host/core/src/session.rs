//! What tenter remembers for the length of one agent session.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use crate::digest::Digest;
use crate::disk;
use crate::error::BestEffort;
use crate::folders::Folders;
use crate::project::Project;

/// Agents resume sessions for about this long.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Session {
    pub folder: PathBuf,
    has_agent: bool,
}

impl Session {
    /// Without an id, the project's commands in a terminal share one.
    pub fn of(project: &Project, folders: &Folders, id: Option<&str>) -> Self {
        let name = Digest::of_parts([project.id.as_str(), id.unwrap_or_default()]).short();
        Self { folder: folders.sessions().join(name), has_agent: id.is_some() }
    }

    /// True once for each topic, also when hooks race. Where that cannot be remembered, always true.
    pub fn is_first(&self, topic: &str) -> bool {
        let folder = self.folder.join("told");
        let marked = || File::create_new(folder.join(Digest::of(topic).short()));
        !self.has_agent
            || disk::create_private_folder(&folder).is_err()
            || !marked().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
    }

    pub fn forget_old_ones(folders: &Folders) {
        for entry in fs::read_dir(folders.sessions()).into_iter().flatten().flatten() {
            let age = entry
                .metadata()
                .and_then(|folder| folder.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) {
                fs::remove_dir_all(entry.path())
                    .or_else(|_| fs::remove_file(entry.path()))
                    .or_trace("forget an old session");
            }
        }
    }
}
