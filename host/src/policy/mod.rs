//! The configs, locks, manifests and approvals, resolved into what a hook needs.

mod cache;
pub(crate) mod inputs;
mod layers;
mod loosening;
mod resolve;
mod retaining;
mod settings;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::config::{Config, OnError, RuleVerdict};
use crate::digest::Digest;
use crate::error::{Error, Result};
use crate::event::EventKind;
use crate::folders::Folders;
use crate::grants::Grant;
use crate::manifest::Handler;
use crate::project::Project;
use crate::sharing::lock::Scope;

use inputs::{Inputs, Texts};

pub(crate) use layers::Layers;
pub(crate) use resolve::{Candidate, USER_PACK_READER};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Policy {
    /// Those that are enabled, built-ins first.
    pub plugins: Vec<Plugin>,
    /// Those that are required and cannot run. A policy with any is never cached.
    #[serde(skip)]
    pub unavailable: Vec<Unavailable>,
    /// Whether the project has a config. Without one, checks do not run.
    pub configured: bool,
    pub convention_texts: Vec<String>,
    pub convention_files: Vec<ConventionFile>,
    pub max_blocks: u32,
    /// The lines of the project's config that would loosen the user's own policy, and wait for `tenter trust`.
    pub loosenings: Vec<String>,
    /// Whether the user has wired an agent for all projects, if that made a difference.
    user_wiring: Option<bool>,
    /// Every file that was read to resolve this, but for plugins.
    pub inputs: Inputs,
    /// Of the inputs' contents, the options and tenter's own binary.
    pub fingerprint: Option<Digest>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ConventionFile {
    pub path: PathBuf,
    pub from_user: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Unavailable {
    pub name: String,
    pub error: Error,
    pub on_error: OnError,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Plugin {
    pub name: String,
    pub digest: Digest,
    pub origin: Origin,
    pub observe: bool,
    /// The guards of the plugin before it once more, under settings that wait for approval.
    pub is_second_opinion: bool,
    pub on_error: OnError,
    pub timeout_seconds: Option<u32>,
    /// Less those whose `when.settings` does not hold.
    pub handlers: Vec<Handler>,
    /// Decoded only for a plugin that is activated, so that the others cost next to nothing.
    #[serde(with = "cache::bytes")]
    encoded_details: Vec<u8>,
    #[serde(skip)]
    details: OnceLock<Details>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Origin {
    BuiltIn,
    /// In the project or the store. `stamp` is from when its digest was checked.
    File {
        path: PathBuf,
        stamp: String,
    },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Details {
    pub version: String,
    pub description: String,
    pub conventions: String,
    /// `built-in`, `unsigned`, or the fingerprint of the key that signed it.
    pub publisher: String,
    /// From the user's own lock, so approved for all projects at once.
    pub from_user: bool,
    /// JSON.
    pub settings: String,
    pub verdicts: BTreeMap<String, RuleVerdict>,
    /// Verdicts that wait for approval, and until then hold only where they are the stricter.
    pub least_verdicts: BTreeMap<String, RuleVerdict>,
    pub granted: Vec<Grant>,
    /// Asked for, and waiting for `tenter trust`.
    pub pending: Vec<Grant>,
}

/// What the command line and the environment add to the configs.
#[derive(Debug, Clone, Default)]
pub(crate) struct Options {
    /// Further rule packs, absolute.
    pub packs: Vec<PathBuf>,
}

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
    pub fn reload(project: &Project, folders: &Folders, options: &Options) -> Result<Self> {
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
        resolve::with_plugins(layers, &Scope::both(project, folders))
    }

    /// The built-in plugins and the user's own policy, for when the project's cannot be read.
    pub fn without_project(project: &Project, folders: &Folders, options: &Options) -> Result<Self> {
        let layers = Layers::of_user(Inputs::default(), project, folders, options)?;
        resolve::with_plugins(layers, &[Scope::new(project, folders, true)])
    }

    /// The built-in plugins as they come, for when the configs cannot be read.
    pub fn built_in(project: &Project, folders: &Folders) -> Result<Self> {
        resolve::assemble(Layers::empty(project, folders), Candidate::built_ins()?, Vec::new())
    }

    /// One plugin alone, with all that it asks for approved and `config` as the project's config.
    pub fn on_trial(
        candidate: Candidate,
        config: Config,
        project: &Project,
        folders: &Folders,
    ) -> Result<Self> {
        let mut layers = Layers { configured: true, approves_all: true, ..Layers::empty(project, folders) };
        layers.project.config = config;
        resolve::assemble(layers, vec![candidate], Vec::new())
    }

    /// Makes the next hook resolve the policy again.
    pub fn forget_cached(project: &Project, folders: &Folders) {
        cache::forget(project, folders);
    }

    #[must_use]
    pub fn lacking(self, missing: Unavailable) -> Self {
        Self { unavailable: vec![missing], ..self }
    }

    /// The plugins whose grants wait for `tenter trust`.
    pub fn unapproved(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for plugin in self.plugins.iter().filter(|plugin| !plugin.details().pending.is_empty()) {
            names.extend((!names.contains(&plugin.name.as_str())).then_some(plugin.name.as_str()));
        }
        names
    }

    pub fn loosening_notice(&self) -> Option<String> {
        let lines = crate::text::shorten(&self.loosenings.join("; "), 300).into_owned();
        (!lines.is_empty()).then(|| {
            format!(
                "this project may loosen your own policy, which holds until you run `tenter trust`: {lines}"
            )
        })
    }

    /// Each plugin once.
    pub fn listed(&self) -> impl Iterator<Item = &Plugin> {
        self.plugins.iter().filter(|plugin| !plugin.is_second_opinion)
    }

    pub fn plugin(&self, name: &str) -> Option<&Plugin> {
        self.plugins.iter().find(|plugin| plugin.name == name)
    }
}

impl Plugin {
    pub fn details(&self) -> &Details {
        // The cache's checksum has vouched for these bytes.
        self.details.get_or_init(|| postcard::from_bytes(&self.encoded_details).unwrap_or_default())
    }

    pub fn awaits_approval_in(&self, event: EventKind) -> bool {
        self.details().pending.iter().any(|grant| grant.event == event && grant.needs_approval())
    }

    /// What the configs make of the plugin's own verdict for this rule.
    pub fn verdict_for(&self, rule: &str, own: RuleVerdict) -> RuleVerdict {
        let Details { verdicts, least_verdicts, .. } = self.details();
        let verdict = verdicts.get(rule).copied().unwrap_or(own);
        least_verdicts.get(rule).map_or(verdict, |least| verdict.max(*least))
    }
}
