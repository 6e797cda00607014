//! What the host works out about an event: each thing at most once, and only if a plugin asks.

mod edits;
mod places;

use std::sync::{Arc, OnceLock};

use crate::changes::ChangeSet;
use crate::disk::real_path;
use crate::error::Result;
use crate::event::Event;
use crate::session::Session;
use crate::shell::{self, Surroundings};
use crate::wit::{paths::Place, shell::Analysis};
use crate::workspace::Workspace;

pub(crate) use edits::EditFacts;

pub(crate) struct Facts {
    pub event: Event,
    pub workspace: Arc<Workspace>,
    /// How many times in a row the end of this turn has been held.
    pub retries: u32,
    /// Told what plugins are doing.
    pub progress: Option<indicatif::ProgressBar>,
    shell: OnceLock<Analysis>,
    places: OnceLock<Vec<Place>>,
    own_paths: OnceLock<Vec<std::path::PathBuf>>,
    edits: OnceLock<Vec<EditFacts>>,
    changes: OnceLock<Result<Arc<ChangeSet>>>,
}

impl Facts {
    pub fn new(event: Event, workspace: Arc<Workspace>) -> Self {
        Self {
            event,
            workspace,
            retries: 0,
            progress: None,
            shell: OnceLock::new(),
            places: OnceLock::new(),
            own_paths: OnceLock::new(),
            edits: OnceLock::new(),
            changes: OnceLock::new(),
        }
    }

    /// Uses these changes in place of those that the event implies.
    #[must_use]
    pub fn with_changes(self, changes: ChangeSet) -> Self {
        Self { changes: OnceLock::from(Ok(Arc::new(changes))), ..self }
    }

    pub fn session(&self) -> Session {
        Session::of(&self.workspace, self.event.session.as_deref())
    }

    pub fn shell(&self) -> &Analysis {
        self.shell.get_or_init(|| {
            match self.event.call.as_ref().and_then(|call| call.command_line.as_ref()) {
                Some(line) => self.analyse(line, None),
                None => Analysis { commands: Vec::new(), problems: Vec::new() },
            }
        })
    }

    pub fn analyse(&self, line: &str, folder: Option<&str>) -> Analysis {
        let folder = folder.map_or(self.event.folder.clone(), |folder| self.event.folder.join(folder));
        let temp = real_path(&std::env::temp_dir());
        shell::analyse(
            line,
            &Surroundings { folder: &folder, home: &self.workspace.folders.home, temp: &temp },
        )
    }

    /// The files and folders that the event names.
    pub fn places(&self) -> &[Place] {
        self.places.get_or_init(|| {
            let of_call = self.event.call.iter().flat_map(|call| &call.paths);
            let of_settings = self.event.settings_change.iter().flat_map(|change| &change.path);
            of_call.chain(of_settings).map(|path| self.resolve(path, None)).collect()
        })
    }

    pub fn edits(&self) -> &[EditFacts] {
        self.edits.get_or_init(|| edits::work_out(self))
    }

    pub fn changes(&self) -> Result<Arc<ChangeSet>> {
        self.changes.get_or_init(|| ChangeSet::of_event(self).map(Arc::new)).clone()
    }
}
