//! From a plugin of the policy to its compiled code.

use std::borrow::Cow;
use std::io;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use tenter_core::digest::Digest;
use tenter_core::disk;
use tenter_core::error::{BestEffort, Error, Result};
use tenter_policy::{Catalog, Origin, Plugin, Policy, Workspace};
use tenter_system::cleanup::spawn_detached;
use wasmtime::component::Component;

use crate::code_cache;

/// The hidden command that compiles a file into the cache.
pub const COMPILE_COMMAND: &str = "__compile";
/// From this size on, compiling can outlast a hook, which would throw the work away each time.
const LARGE_PLUGIN_BYTES: u64 = 4 << 20;

/// Also gives what is wrong with the cache. With `patience`, a large plugin is compiled by a process of its own,
/// which goes on if that time runs out.
pub(crate) fn load_plugin(
    plugin: &Plugin,
    workspace: &Workspace,
    patience: Option<Duration>,
) -> Result<(Component, Option<Error>)> {
    if let Origin::File { path, stamp } = &plugin.origin
        && !path.metadata().is_ok_and(|metadata| disk::stamp(&metadata) == *stamp)
    {
        Policy::forget_cached(&workspace.project, &workspace.folders);
        source_of(plugin, workspace.catalog)?;
    }
    if let Some(patience) = patience
        && let Some(Ok(compiler)) = large_and_uncompiled(plugin, workspace).map(start_compiler)
    {
        wait_for(compiler, patience)?;
    }
    code_cache::load(plugin.digest, &workspace.folders, || source_of(plugin, workspace.catalog))
}

/// Starts compiling the large plugins, so that they are ready when the agent makes its first call.
pub fn warm_up(workspace: &Workspace) {
    for file in workspace.policy.plugins.iter().filter_map(|plugin| large_and_uncompiled(plugin, workspace)) {
        // If it cannot start, the hook that needs the plugin compiles it.
        start_compiler(file).or_trace("start compiling in the background");
    }
}

fn large_and_uncompiled<'a>(plugin: &'a Plugin, workspace: &Workspace) -> Option<&'a Path> {
    let Origin::File { path, .. } = &plugin.origin else { return None };
    let size = path.metadata().ok()?.len();
    (size >= LARGE_PLUGIN_BYTES
        && code_cache::lacks_but_has_room_for(plugin.digest, size, &workspace.folders))
    .then_some(path)
}

fn start_compiler(file: &Path) -> io::Result<Child> {
    spawn_detached(Command::new(std::env::current_exe()?).arg(COMPILE_COMMAND).arg(file).current_dir("/"))
}

fn wait_for(mut compiler: Child, patience: Duration) -> Result<()> {
    let started = Instant::now();
    while matches!(compiler.try_wait(), Ok(None)) {
        if started.elapsed() > patience {
            let error = Error::new("it is still being compiled, which goes on in the background");
            return Err(error.hint("Try again in a moment. `tenter sync` waits until it is done."));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}

fn source_of(plugin: &Plugin, catalog: &Catalog) -> Result<Cow<'static, [u8]>> {
    let Origin::File { path, .. } = &plugin.origin else {
        let built_in = catalog.built_ins.iter().find(|built_in| built_in.digest == plugin.digest);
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
