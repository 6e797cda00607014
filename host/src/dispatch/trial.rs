//! Running a plugin that is not installed, in a throwaway project, through the real sandbox.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::activation;
use crate::children::leftovers::ScratchFolder;
use crate::config::Config;
use crate::digest::Digest;
use crate::disk;
use crate::error::{Error, Result};
use crate::event::Event;
use crate::facts::Facts;
use crate::folders::Folders;
use crate::manifest::component;
use crate::policy::{Candidate, Policy};
use crate::project::Project;
use crate::runtime::{self, Guest};
use crate::workspace::Workspace;

pub(crate) struct Trial {
    pub workspace: Arc<Workspace>,
    _folder: ScratchFolder,
}

impl Trial {
    /// The plugin is granted what it asks for, under `config`. Its state and the log are thrown away too.
    pub fn new(
        plugin: &Path,
        digest: Digest,
        manifest: crate::manifest::Manifest,
        config: Config,
    ) -> Result<Self> {
        let folder = ScratchFolder::create()?;
        let root: PathBuf = folder.path().join("project");
        disk::create_private_folder(&root)?;
        let folders = Folders { state: folder.path().join("state"), ..Folders::of_user()? };
        let project = Project { config_folder: root.clone(), root, checkout: None, id: "trial".into() };
        let policy =
            Policy::on_trial(Candidate::in_file(plugin, digest, manifest), config, &project, &folders)?;
        Ok(Self { workspace: Arc::new(Workspace { project, folders, policy }), _folder: folder })
    }
}

/// Fails if the plugin's guards cannot judge this line.
pub(crate) fn try_guards(bytes: &[u8], line: &str) -> Result<()> {
    let folder = ScratchFolder::create()?;
    let file = folder.path().join("plugin.wasm");
    disk::write_private(&file, bytes)?;
    let trial = Trial::new(
        &file,
        Digest::of(bytes),
        component::read_manifest(bytes, "the plugin")?,
        Config::default(),
    )?;
    let event = Event::before_shell(line, trial.workspace.project.root.clone());
    let facts = Arc::new(Facts::new(event, trial.workspace.clone()));
    let runs = runtime::run(&facts, activation::select(&facts), Guest::guard);
    runs.iter().find_map(|ran| ran.failure()).map_or(Ok(()), |cause| Err(Error::new(cause)))
}
