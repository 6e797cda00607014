//! The ways to get a [`Policy`].

use tenter_core::error::Result;
use tenter_core::folders::Folders;
use tenter_core::project::Project;

use crate::candidate::Candidate;
use crate::catalog::Catalog;
use crate::config::Config;
use crate::inputs::{Inputs, Texts};
use crate::layers::Layers;
use crate::lock::Scope;
use crate::options::Options;
use crate::resolved::Policy;
use crate::{cache, resolve};

impl Policy {
    /// From the cache while none of its inputs has changed.
    pub fn load(project: &Project, folders: &Folders, options: &Options) -> Result<Self> {
        let slot = cache::Slot::new(project, folders, options)?;
        match slot.read(folders) {
            Some(policy) => Ok(policy),
            None => slot.fill(|| Self::with_stand_ins(Texts::new(), project, folders, options)),
        }
    }

    /// Looks at every file again, plugins included, and renews the cache.
    pub(crate) fn reload(project: &Project, folders: &Folders, options: &Options) -> Result<Self> {
        cache::Slot::new(project, folders, options)?
            .fill(|| Self::with_stand_ins(Texts::new(), project, folders, options))
    }

    /// As it would be if these files had these texts.
    pub fn with_stand_ins(
        texts: Texts,
        project: &Project,
        folders: &Folders,
        options: &Options,
    ) -> Result<Self> {
        let layers = Layers::read_from(Inputs::with_stand_ins(texts), project, folders, options)?;
        resolve::with_plugins(layers, &Scope::both(project, folders, options.catalog))
    }

    /// The built-in plugins and the user's own policy, for when the project's cannot be read.
    pub fn without_project(project: &Project, folders: &Folders, options: &Options) -> Result<Self> {
        let layers = Layers::of_user(Inputs::default(), project, folders, options)?;
        resolve::with_plugins(layers, &[Scope::new(project, folders, options.catalog, true)])
    }

    /// The built-in plugins as they come, for when the configs cannot be read.
    pub fn built_in(project: &Project, folders: &Folders, catalog: &'static Catalog) -> Result<Self> {
        resolve::assemble(
            Layers::empty(project, folders, catalog),
            Candidate::built_ins(catalog)?,
            Vec::new(),
        )
    }

    /// One plugin alone, with all that it asks for approved and `config` as the project's config.
    pub fn on_trial(
        candidate: Candidate,
        config: Config,
        project: &Project,
        folders: &Folders,
        catalog: &'static Catalog,
    ) -> Result<Self> {
        let mut layers =
            Layers { configured: true, approves_all: true, ..Layers::empty(project, folders, catalog) };
        layers.project.config = config;
        resolve::assemble(layers, vec![candidate], Vec::new())
    }

    /// Makes the next hook resolve the policy again.
    pub fn forget_cached(project: &Project, folders: &Folders) {
        cache::forget(project, folders);
    }
}
