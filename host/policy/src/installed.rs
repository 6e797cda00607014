//! The plugins of the locks, checked offline: a lock holds each one's digest, public key and signature.

use std::path::PathBuf;

use tenter_core::digest::Digest;
use tenter_core::error::{BestEffort, Error, Result};
use tenter_core::folders::Folders;
use tenter_sharing::{Source, Trust, TrustRules, store};

use crate::grants::approvals::Approvals;
use crate::inputs::Inputs;
use crate::lock::{Lock, Pin, Scope};
use crate::manifest::Manifest;

pub struct Installed {
    pub name: String,
    pub from_user: bool,
    pub opened: Result<Opened>,
}

pub struct Opened {
    pub path: PathBuf,
    pub digest: Digest,
    pub manifest: Manifest,
    /// `unsigned`, or the fingerprint of the key that signed it.
    pub publisher: String,
}

/// Every plugin of these locks, checked offline. Where two have a name, the earlier lock's
/// plugin is the one. Fails only if a lock cannot be read. Every file that the answer depends on, but for
/// the plugins themselves, is noted in `inputs`.
pub fn installed(
    scopes: &[Scope],
    folders: &Folders,
    trust: &Trust,
    inputs: &mut Inputs,
) -> Result<Vec<Installed>> {
    trust.files(folders).into_iter().for_each(|file| inputs.watch(file));
    let rules = trust.load(folders);
    let mut all: Vec<Installed> = Vec::new();
    for &scope in scopes {
        let lock = Lock::parse(inputs.read_toml(&scope.lock_file(), scope.owner())?)?;
        let is_stand_in = inputs.has_stand_ins();
        if lock.plugins.is_empty() {
            continue;
        }
        inputs.watch(Approvals::file(scope.project, folders));
        // Only `tenter prune` reads this note, so a read-only state folder must not stop a hook.
        scope.note_in_store().or_trace("note the lock");
        for (name, pin) in lock.plugins {
            if !all.iter().any(|earlier| earlier.name == name) {
                let opened = rules
                    .as_ref()
                    .map_err(Error::clone)
                    .and_then(|rules| open(&name, &pin, scope, rules, is_stand_in));
                all.push(Installed { name, from_user: scope.project.is_none(), opened });
            }
        }
    }
    Ok(all)
}

/// `prefers_copy` is for a lock that is gone, as its plugins' files may be.
fn open(name: &str, pin: &Pin, scope: Scope, rules: &TrustRules, prefers_copy: bool) -> Result<Opened> {
    let source = pin.check(name, scope, rules)?;
    let out_of_sync = |state: &str| {
        Error::new(format_args!("the plugin {name} {} {state}", pin.version)).hint("Run `tenter sync`.")
    };
    if pin.awaited_approval(&source, scope, rules).is_some() {
        return Err(out_of_sync(match pin.signature {
            Some(_) => "is signed by a key that you have not approved",
            None => "is unsigned, and you have not accepted its digest",
        }));
    }
    let copy = Some(scope.folders.kept_plugin(pin.digest)).filter(|copy| prefers_copy && copy.exists());
    let source = copy.map_or(source, Source::File);
    let bytes = pin.bytes_at_hand(name, &source, scope)?;
    let manifest =
        pin.manifest_of(name, &bytes.ok_or_else(|| out_of_sync("is not on this machine"))?, scope)?;
    let path = match source {
        Source::File(path) => path,
        _ => store::path(pin.digest, scope.folders),
    };
    Ok(Opened { path, digest: pin.digest, manifest, publisher: pin.publisher() })
}
