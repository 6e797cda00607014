//! Running components: compiled once, instantiated per handler, each in a thread with a deadline.

mod code_cache;
mod instance;
mod linking;
mod memory;
mod supervisor;

use std::sync::OnceLock;

use wasmtime::{Config, Engine};

use crate::cli::console;
use crate::digest::Digest;
use crate::error::{Context, Result};
use crate::folders::Folders;
use crate::workspace::Workspace;

pub(crate) use code_cache::is_current_code;
pub(crate) use instance::Guest;
pub(crate) use memory::MemoryLimit;
pub(crate) use supervisor::{Ran, run};

const GUEST_STACK_BYTES: usize = 1 << 20;

fn engine() -> Result<&'static Engine> {
    static ENGINE: OnceLock<Result<Engine>> = OnceLock::new();
    let create = || {
        let mut config = Config::new();
        config.epoch_interruption(true).max_wasm_stack(GUEST_STACK_BYTES);
        // Nothing unwinds through a guest or maps its addresses, and these tables cost time at each start.
        config.native_unwind_info(false).generate_address_map(false).wasm_backtrace_max_frames(None);
        Engine::new(&config).context("cannot start the WebAssembly engine")
    };
    ENGINE.get_or_init(create).as_ref().map_err(Clone::clone)
}

/// Compiles a component into the cache, and checks that it fits the WIT.
pub(crate) fn prepare(bytes: &[u8], name: &str, folders: &Folders) -> Result<()> {
    let component = code_cache::load(Digest::of(bytes), folders, || Ok(bytes.into()));
    component.and_then(|component| instance::check_fit(&component)).map_err(|error| error.about(name))
}

/// Compiles every enabled plugin that has something to run, so that no hook has to.
pub(crate) fn prepare_all(workspace: &Workspace) -> Result<()> {
    for plugin in &workspace.policy.plugins {
        let _progress = console::progress(&format!("Compiling {}", plugin.name));
        code_cache::load_plugin(plugin, workspace).map_err(|error| error.about(&plugin.name))?;
    }
    Ok(())
}
