//! Running a plugin that is not installed, in a throwaway project, through the real sandbox.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenter_core::digest::Digest;
use tenter_core::disk;
use tenter_core::error::{Error, Result};
use tenter_core::event::Event;
use tenter_core::folders::Folders;
use tenter_core::project::Project;
use tenter_dispatch::{occasion_of, selection};
use tenter_policy::{Candidate, Config, HandlerKind, Policy, Workspace};
use tenter_runtime::{Guest, run_handlers};
use tenter_system::cleanup::ScratchFolder;

use crate::catalog::{CATALOG, read_manifest};

pub(crate) struct Trial {
    pub workspace: Arc<Workspace>,
    _folder: ScratchFolder,
}

impl Trial {
    /// The plugin is granted what it asks for, under `config`. Its state and the log are thrown away too.
    pub fn new(
        plugin: &Path,
        digest: Digest,
        manifest: tenter_policy::Manifest,
        config: Config,
    ) -> Result<Self> {
        let folder = ScratchFolder::create()?;
        let root: PathBuf = folder.path().join("project");
        disk::create_private_folder(&root)?;
        let folders = Folders { state: folder.path().join("state"), ..Folders::of_user()? };
        let project = Project { config_folder: root.clone(), root, checkout: None, id: "trial".into() };
        let policy = Policy::on_trial(
            Candidate::in_file(plugin, digest, manifest),
            config,
            &project,
            &folders,
            &CATALOG,
        )?;
        Ok(Self {
            workspace: Arc::new(Workspace { project, folders, policy, catalog: &CATALOG }),
            _folder: folder,
        })
    }
}

/// Fails if the plugin's guards cannot judge this line.
pub(crate) fn try_guards(bytes: &[u8], line: &str) -> Result<()> {
    let folder = ScratchFolder::create()?;
    let file = folder.path().join("plugin.wasm");
    disk::write_private(&file, bytes)?;
    let trial = Trial::new(&file, Digest::of(bytes), read_manifest(bytes, "the plugin")?, Config::default())?;
    let event = Event::before_shell(line, trial.workspace.project.root.clone());
    let occasion = occasion_of(event, trial.workspace.clone(), None);
    let runs = run_handlers(&occasion, selection::select(&occasion, HandlerKind::Guard), Guest::guard);
    runs.iter().find_map(|run| run.failure()).map_or(Ok(()), |cause| Err(Error::new(cause)))
}
