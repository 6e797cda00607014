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
        let (policy, copies): (Policy, _) =
            postcard::take_from_bytes(entry.strip_prefix(self.binary.as_bytes())?).ok()?;
        // Comparing is much faster than hashing.
        let left =
            policy.inputs.iter().flat_map(contents).try_fold(copies, |rest, part| rest.strip_prefix(&*part));
        left?.is_empty().then_some(policy)
    }

    pub fn fill(&self, resolve: impl FnOnce() -> Result<Policy>) -> Result<Policy> {
        let started = SystemTime::now() - CLOCK_LAG;
        let mut policy = resolve().inspect_err(|_| drop(fs::remove_file(&self.file)))?;
        let copies = policy.inputs.iter().flat_map(contents).collect::<Vec<_>>().concat();
        policy.fingerprint = Some(Digest::of_parts([&copies, self.binary.as_bytes()]));
        // A file that changed meanwhile may have been read before the change and copied after it.
        let settled = !policy.inputs.iter().any(|input| changed_since(input, started));
        // Without the cache a hook is only slower.
        let _ = match postcard::to_stdvec(&policy) {
            Ok(encoded) if settled && policy.unavailable.is_empty() && !self.binary.is_empty() => {
                disk::write_checked(&self.file, &[self.binary.as_bytes(), &encoded, &copies].concat()).is_ok()
            }
            _ => fs::remove_file(&self.file).is_ok(),
        };
        Ok(policy)
    }
}

/// A header that tells files of any length from a missing or unreadable one, and the file's bytes.
fn contents(input: impl AsRef<Path>) -> [Vec<u8>; 2] {
    let (header, bytes) = match disk::read(input.as_ref()) {
        Ok(Some(bytes)) => (bytes.len() as i64, bytes),
        Ok(None) => (-1, Vec::new()),
        Err(_) => (-2, Vec::new()),
    };
    [header.to_le_bytes().into(), bytes]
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
