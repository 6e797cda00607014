//! The resolved policy, kept so that a hook parses no TOML and opens no plugin that it does not run.

use std::fs;
use std::path::{Path, PathBuf};

use super::layers::Profile;
use super::{Options, Policy, loosening};
use crate::digest::Digest;
use crate::disk;
use crate::error::Result;
use crate::folders::Folders;
use crate::grants::identity;
use crate::project::Project;

pub(super) struct Slot {
    file: PathBuf,
    /// The layout of the entry and the built-in plugins belong to one build of tenter, and its approvals to one
    /// of the repositories that may stand at this path.
    header: String,
}

fn folder(project: &Project, folders: &Folders) -> PathBuf {
    folders.cache.join("policies").join(&project.id)
}

pub(super) fn forget(project: &Project, folders: &Folders) {
    let _ = fs::remove_dir_all(folder(project, folders));
}

impl Slot {
    pub fn new(project: &Project, folders: &Folders, options: &Options) -> Result<Self> {
        let profile = Path::new(Profile::current()?.name());
        let places = [&project.root, &project.config_folder].into_iter().chain(folders.all_of_tenters());
        let parts = places.chain(&options.packs).map(PathBuf::as_path).chain([profile]);
        let name = Digest::of_parts(parts.map(|part| part.as_os_str().as_encoded_bytes())).short();
        let binary = std::env::current_exe().and_then(fs::metadata).map(|metadata| disk::stamp(&metadata));
        let header = binary.map(|binary| format!("{binary} {}\n", identity::birth(project)));
        Ok(Self { file: folder(project, folders).join(name), header: header.unwrap_or_default() })
    }

    pub fn read(&self, folders: &Folders) -> Option<Policy> {
        let entry = disk::read_checked(&self.file).ok()??;
        let policy: Policy = postcard::from_bytes(entry.strip_prefix(self.header.as_bytes())?).ok()?;
        let is_wired_as_before =
            || policy.user_wiring.is_none_or(|was| was == loosening::has_wired_an_agent(folders));
        (policy.inputs.are_unchanged() && is_wired_as_before()).then_some(policy)
    }

    pub fn fill(&self, resolve: impl FnOnce() -> Result<Policy>) -> Result<Policy> {
        let mut policy = resolve().inspect_err(|_| drop(fs::remove_file(&self.file)))?;
        let wiring = [u8::from(policy.user_wiring == Some(true))];
        policy.fingerprint =
            Some(Digest::of_parts([&policy.inputs.digest().0, self.header.as_bytes(), &wiring]));
        // Without the cache a hook is only slower.
        let _ = match postcard::to_stdvec(&policy) {
            Ok(encoded) if policy.unavailable.is_empty() && !self.header.is_empty() => {
                disk::write_checked(&self.file, &[self.header.as_bytes(), &encoded].concat()).is_ok()
            }
            _ => fs::remove_file(&self.file).is_ok(),
        };
        Ok(policy)
    }
}

/// Encodes a byte string in one piece, where serde's default goes byte by byte.
pub(super) mod bytes {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(bytes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u8>, D::Error> {
        <&[u8]>::deserialize(input).map(Vec::from)
    }
}
