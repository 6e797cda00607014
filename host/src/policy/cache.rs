//! The resolved policy, kept so that a hook parses no TOML and opens no plugin that it does not run.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::layers::Profile;
use super::{Options, Policy};
use crate::digest::Digest;
use crate::disk;
use crate::error::Result;
use crate::folders::Folders;
use crate::project::Project;

/// File times come from a clock that can lag by this much.
const CLOCK_LAG: Duration = Duration::from_millis(10);

pub(super) struct Slot {
    file: PathBuf,
    /// The layout of the entry and the built-in plugins belong to one build of tenter.
    binary: String,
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
        Ok(Self { file: folder(project, folders).join(name), binary: binary.unwrap_or_default() })
    }

    pub fn read(&self) -> Option<Policy> {
        let entry = disk::read_checked(&self.file).ok()??;
        let policy: Policy = postcard::from_bytes(entry.strip_prefix(self.binary.as_bytes())?).ok()?;
        (policy.fingerprint == Some(self.fingerprint(&policy.inputs))).then_some(policy)
    }

    pub fn fill(&self, resolve: impl FnOnce() -> Result<Policy>) -> Result<Policy> {
        let started = SystemTime::now() - CLOCK_LAG;
        let mut policy = resolve().inspect_err(|_| drop(fs::remove_file(&self.file)))?;
        policy.fingerprint = Some(self.fingerprint(&policy.inputs));
        // A file that changed meanwhile may have been read before the change and hashed after it.
        let settled = !policy.inputs.iter().any(|input| changed_since(input, started));
        // Without the cache a hook is only slower.
        let _ = match postcard::to_stdvec(&policy) {
            Ok(encoded) if settled && policy.unavailable.is_empty() && !self.binary.is_empty() => {
                disk::write_checked(&self.file, &[self.binary.as_bytes(), &encoded].concat()).is_ok()
            }
            _ => fs::remove_file(&self.file).is_ok(),
        };
        Ok(policy)
    }

    fn fingerprint(&self, inputs: &[PathBuf]) -> Digest {
        let contents = inputs.iter().flat_map(|input| match disk::read(input) {
            Ok(Some(bytes)) => [vec![1], bytes],
            Ok(None) => [vec![0], Vec::new()],
            Err(_) => [vec![2], Vec::new()],
        });
        Digest::of_parts(contents.chain([self.binary.clone().into_bytes()]))
    }
}

fn changed_since(path: &Path, moment: SystemTime) -> bool {
    fs::metadata(path).is_ok_and(|file| {
        SystemTime::UNIX_EPOCH + Duration::new(file.ctime().unsigned_abs(), file.ctime_nsec() as u32)
            >= moment
    })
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
