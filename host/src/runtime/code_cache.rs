//! Compiled code, by the component's digest and the engine's settings.

use std::borrow::Cow;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use wasmtime::Engine;
use wasmtime::component::Component;

use super::engine;
use crate::digest::Digest;
use crate::error::{Context, Error, Result};
use crate::folders::Folders;
use crate::policy::{Origin, Plugin, Policy};
use crate::workspace::Workspace;
use crate::{builtins, disk};

pub(super) fn load_plugin(plugin: &Plugin, workspace: &Workspace) -> Result<Component> {
    let source = || source_of(plugin);
    if let Origin::File { path, stamp } = &plugin.origin
        && !path.metadata().is_ok_and(|metadata| disk::stamp(&metadata) == *stamp)
    {
        Policy::forget_cached(&workspace.project, &workspace.folders);
        source()?;
    }
    load(plugin.digest, &workspace.folders, source)
}

fn source_of(plugin: &Plugin) -> Result<Cow<'static, [u8]>> {
    let Origin::File { path, .. } = &plugin.origin else {
        let built_in = builtins::ALL.iter().find(|built_in| built_in.digest == plugin.digest);
        return built_in
            .map(|found| found.bytes.into())
            .ok_or_else(|| Error::new("it is not in this build of tenter"));
    };
    let problem = match disk::read(path)? {
        Some(bytes) if Digest::of(&bytes) == plugin.digest => return Ok(bytes.into()),
        Some(_) => "has changed since the lock pinned it",
        None => "is missing",
    };
    let error = Error::new(format_args!("its file {} {problem}", path.display()));
    Err(error.hint("Restore the file, or run `tenter sync`; `tenter add` pins a new build."))
}

pub(super) fn load<'a>(
    digest: Digest,
    folders: &Folders,
    source: impl FnOnce() -> Result<Cow<'a, [u8]>>,
) -> Result<Component> {
    let engine = engine()?;
    let entry = folders.compiled_code().join(format!("{}-{}", digest.hex(), engine_tag(engine)));
    if let Some(component) = map(engine, &entry) {
        return Ok(component);
    }
    // Whoever waited for the lock finds the work done. If the cache cannot be written, each compiles alone.
    let lock = disk::lock(&entry.with_extension("lock"));
    if let Some(component) = map(engine, &entry) {
        return Ok(component);
    }
    let component = Component::new(engine, source()?).context("it is not a valid component")?;
    if let (Ok(mut lock), Ok(code)) = (lock, component.serialize()) {
        let _ =
            store(&entry, &code).and_then(|()| writeln!(lock, "compiled by process {}", std::process::id()));
    }
    Ok(component)
}

/// Whether a file in the cache belongs to this engine.
pub(crate) fn is_current_code(file_name: &str) -> bool {
    engine().is_ok_and(|engine| file_name.trim_end_matches(".lock").ends_with(&engine_tag(engine)))
}

fn engine_tag(engine: &Engine) -> String {
    let mut hasher = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// An entry's modification time is set from its length. Any later write or truncation undoes that, so
/// damage shows without hashing megabytes in every hook.
fn seal(length: u64) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000 + length % 500_000_000 / 2 * 2)
}

fn map(engine: &Engine, entry: &Path) -> Option<Component> {
    let metadata = fs::metadata(entry).ok()?;
    if metadata.modified().ok()? != seal(metadata.len()) {
        return None;
    }
    // SAFETY: the file is in the user's private cache, and its seal shows that it is as `store` wrote it from
    // this engine's own output. Entries are replaced by rename only, so the mapping never changes.
    unsafe { Component::deserialize_file(engine, entry) }.ok()
}

fn store(entry: &Path, code: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(entry.parent().unwrap_or(entry))?;
    file.write_all(code)?;
    file.as_file().set_modified(seal(code.len() as u64))?;
    file.as_file().sync_all()?;
    file.persist(entry)?;
    Ok(())
}
