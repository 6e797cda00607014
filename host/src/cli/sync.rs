//! `tenter sync`: make this machine match the locks. It never changes a lock.

use std::path::{Path, PathBuf};

use tenter_core::digest::Digest;
use tenter_core::error::{Error, Result};
use tenter_core::project::locate;
use tenter_core::text::{count, one_line};
use tenter_policy::{Approvals, Lock, Pin, Scope, Workspace, users_trust_rules};
use tenter_runtime::prepare;
use tenter_sharing::{PublicKey, Source, TrustRules, fetch, store};

use crate::catalog::{CATALOG, plain_options};
use crate::console::{confirm, progress, say, warn};
use crate::installing::compiling::compile_all;
use crate::installing::review::signed_by;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Approve the lock's signers and what its plugins ask for
    #[arg(long, short)]
    yes: bool,
    /// Refuse a project's plugin that none of these keys signed
    #[arg(long, value_name = "PUBLIC.pem")]
    key: Vec<PathBuf>,
    /// Accept remote plugins that the lock pins by a bare digest
    #[arg(long)]
    allow_unsigned: bool,
    /// Use only the store, and fail if a plugin is not in it
    #[arg(long)]
    offline: bool,
    /// Fetch the pinned digest even if its tag has moved or is gone
    #[arg(long)]
    ignore_tags: bool,
}

/// An entry of a lock whose signature holds.
struct Entry<'a> {
    name: String,
    pin: Pin,
    source: Source,
    scope: Scope<'a>,
    awaited: Option<Digest>,
}

pub(crate) fn run(arguments: Arguments) -> Result<u8> {
    let (project, folders) = locate()?;
    let entries = checked_entries(
        Scope::both(&project, &folders, &CATALOG),
        &users_trust_rules(&folders)?,
        &arguments,
    )?;
    // Before any download, so that a cloned lock cannot make tenter contact a host unasked.
    ask_about_signers(&entries, &arguments)?;

    // All are fetched before any is stored, so that a refusal changes nothing.
    let mut plugins = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let label = format!("[{}/{}] {} {}", index + 1, entries.len(), entry.name, entry.pin.version);
        let spinner = progress(&label);
        let (bytes, how) = obtain(entry, &arguments)?;
        entry.pin.manifest_of(&entry.name, &bytes, entry.scope)?;
        prepare(&bytes, &entry.name, &folders)?;
        drop(spinner);
        say(format_args!("{label}: {how}"));
        plugins.push(bytes);
    }
    let exclusive = store::exclusive(&folders)?;
    for (entry, bytes) in entries.iter().zip(&plugins) {
        entry.scope.note_in_store()?;
        if entry.source.is_remote() {
            store::put(bytes, &folders)?;
        }
        if entry.awaited.is_some() {
            Approvals::update(entry.scope.project, &folders, |approvals| {
                approvals.keys.extend(entry.awaited)
            })?;
        }
    }
    drop(exclusive);

    let workspace = Workspace::open(project.clone(), folders.clone(), &plain_options())?;
    compile_all(&workspace)?.iter().for_each(|fault| warn(format_args!("warning: {fault}")));
    crate::cli::trust::approve_pending(&workspace, arguments.yes).map_err(|error| {
        error.hint("The plugins are installed. `tenter trust` approves what they ask for.")
    })?;
    say(format_args!("In sync: {}.", count(entries.len(), "pinned plugin")));
    Ok(0)
}

/// For a hook that cannot wait for this.
pub(super) fn compile(file: &Path) -> Result<u8> {
    let bytes = tenter_core::disk::read(file)?.unwrap_or_default();
    prepare(&bytes, &file.to_string_lossy(), &tenter_core::folders::Folders::of_user()?).map(|()| 0)
}

fn checked_entries<'a>(
    scopes: [Scope<'a>; 2],
    rules: &TrustRules,
    arguments: &Arguments,
) -> Result<Vec<Entry<'a>>> {
    let expected: Vec<_> = PublicKey::read_all(&arguments.key)?.iter().map(PublicKey::fingerprint).collect();
    let mut entries: Vec<Entry> = Vec::new();
    for scope in scopes {
        for (name, pin) in Lock::read(scope)?.plugins {
            if entries.iter().any(|earlier| earlier.name == name) {
                say(format_args!("Your own plugin {name} runs in place of the project's."));
                continue;
            }
            let source = pin.check(&name, scope, rules)?;
            let is_expected = pin.signer().is_some_and(|signer| expected.contains(&signer));
            if scope.project.is_some() && !expected.is_empty() && !is_expected {
                let message =
                    format!("the plugin {name} is {}, and --key allows only other keys", signed_by(&pin));
                return Err(Error::new(message).hint("Find out who changed the lock."));
            }
            let awaited = pin.awaited_approval(&source, scope, rules);
            entries.push(Entry { name, pin, source, scope, awaited });
        }
    }
    Ok(entries)
}

fn ask_about_signers(entries: &[Entry], arguments: &Arguments) -> Result<()> {
    let waiting: Vec<_> = entries.iter().filter(|entry| entry.awaited.is_some()).collect();
    for Entry { name, pin, .. } in &waiting {
        // Not covered by `--yes`, or deleting a signature from the lock would be enough to pass in CI.
        if pin.signature.is_none() && !arguments.allow_unsigned {
            return Err(Error::new(format_args!("the lock has no signature for the remote plugin {name}")).hint(
                "If the lock was edited, restore it. If its bare digest is meant, run `tenter sync --allow-unsigned`.",
            ));
        }
        say(format_args!("{name} {} from {}\n  {}", pin.version, one_line(&pin.source), signed_by(pin)));
    }
    if waiting.is_empty() { Ok(()) } else { confirm("Trust these publishers?", arguments.yes) }
}

fn obtain(entry: &Entry, arguments: &Arguments) -> Result<(Vec<u8>, &'static str)> {
    let Entry { name, pin, source, scope, .. } = entry;
    if let Some(bytes) = pin.bytes_at_hand(name, source, *scope)? {
        return Ok((bytes, if source.is_remote() { "in the store" } else { "a local file" }));
    }
    if arguments.offline {
        let error = Error::new(format_args!("the plugin {name} {} is not in the store", pin.version));
        return Err(error.hint("Run `tenter sync` without --offline."));
    }
    let bytes = fetch::pinned(source, pin.digest, arguments.ignore_tags);
    Ok((bytes.map_err(|error| error.about(format_args!("{name} from {source}")))?, "downloaded"))
}
