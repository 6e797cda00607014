//! The resolved policy, kept so that a hook parses no TOML and opens no plugin that it does not run.

use std::fs;
use std::path::{Path, PathBuf};

use tenter_core::digest::Digest;
use tenter_core::disk;
use tenter_core::error::{BestEffort, Result};
use tenter_core::folders::Folders;
use tenter_core::project::Project;

use crate::grants::identity;
use crate::layers::Profile;
use crate::loosening;
use crate::options::Options;
use crate::resolved::Policy;

pub(crate) struct Slot {
    file: PathBuf,
    /// The layout of the entry and the built-in plugins belong to one build of tenter, and its approvals to one
    /// of the repositories that may stand at this path.
    header: String,
}

fn folder(project: &Project, folders: &Folders) -> PathBuf {
    folders.cache.join("policies").join(&project.id)
}

pub(crate) fn forget(project: &Project, folders: &Folders) {
    fs::remove_dir_all(folder(project, folders)).or_trace("forget the cached policy");
}

impl Slot {
    pub(crate) fn new(project: &Project, folders: &Folders, options: &Options) -> Result<Self> {
        let profile = Path::new(Profile::current()?.name());
        let places = [&project.root, &project.config_folder].into_iter().chain(folders.all_of_tenters());
        let parts = places.chain(&options.packs).map(PathBuf::as_path).chain([profile]);
        let name = Digest::of_parts(parts.map(|part| part.as_os_str().as_encoded_bytes())).short();
        let binary = std::env::current_exe().and_then(fs::metadata).map(|metadata| disk::stamp(&metadata));
        let header = binary.map(|binary| format!("{binary} {}\n", identity::birth(project)));
        Ok(Self { file: folder(project, folders).join(name), header: header.unwrap_or_default() })
    }

    pub(crate) fn read(&self, folders: &Folders) -> Option<Policy> {
        let entry = disk::read_checked(&self.file).ok()??;
        let policy: Policy = postcard::from_bytes(entry.strip_prefix(self.header.as_bytes())?).ok()?;
        let is_wired_as_before =
            || policy.user_wiring.is_none_or(|was| was == loosening::has_wired_an_agent(folders));
        (policy.inputs.are_unchanged() && is_wired_as_before()).then_some(policy)
    }

    pub(crate) fn fill(&self, resolve: impl FnOnce() -> Result<Policy>) -> Result<Policy> {
        let _span = tracing::debug_span!("resolve").entered();
        let mut policy = resolve().inspect_err(|_| self.clear())?;
        let wiring = [u8::from(policy.user_wiring == Some(true))];
        policy.fingerprint =
            Some(Digest::of_parts([&policy.inputs.digest().0, self.header.as_bytes(), &wiring]));
        // Without the cache a hook is only slower.
        match postcard::to_stdvec(&policy) {
            Ok(encoded) if policy.unavailable.is_empty() && !self.header.is_empty() => {
                disk::write_checked(&self.file, &[self.header.as_bytes(), &encoded].concat())
                    .or_trace("cache the policy");
            }
            _ => self.clear(),
        }
        Ok(policy)
    }

    fn clear(&self) {
        fs::remove_file(&self.file).or_trace("drop the cached policy");
    }
}
