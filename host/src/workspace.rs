//! A project, the user's folders and the policy that holds there: what every command starts from.

use std::path::PathBuf;
use std::sync::Arc;

use crate::error::{Context, Result};
use crate::folders::Folders;
use crate::policy::{Options, Policy};
use crate::project::Project;

#[derive(Debug)]
pub(crate) struct Workspace {
    pub project: Project,
    pub folders: Folders,
    pub policy: Policy,
}

impl Workspace {
    /// The one around the current folder, freshly resolved.
    pub fn here(options: &Options) -> Result<Arc<Self>> {
        let (project, folders) = locate()?;
        Self::open(project, folders, options)
    }

    pub fn open(project: Project, folders: Folders, options: &Options) -> Result<Arc<Self>> {
        let policy = Policy::reload(&project, &folders, options)?;
        Ok(Arc::new(Self { project, folders, policy }))
    }
}

/// The project around the current folder, for commands that must work while its config is broken.
pub(crate) fn locate() -> Result<(Project, Folders)> {
    let folders = Folders::of_user()?;
    Ok((Project::find(None, &current_folder()?, &folders), folders))
}

pub(crate) fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().context("cannot find the current folder")
}
