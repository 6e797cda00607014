//! Running components: compiled once, instantiated per handler, each in a thread with a deadline.

mod code_cache;
mod instance;
mod linking;
mod loading;
mod memory;
mod supervisor;

use std::sync::OnceLock;

use wasmtime::{Config, Engine};

use crate::cli::console;
use crate::digest::Digest;
use crate::error::{Context, Error, Result};
use crate::folders::Folders;
use crate::workspace::Workspace;

pub(crate) use code_cache::is_current_code;
pub(crate) use instance::{Failure, Guest};
pub(crate) use loading::{COMPILE_COMMAND, warm_up};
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
        if crate::machine::address_space_limit().is_some() {
            // Each memory would otherwise reserve over 4 GB, which is what spares it the bounds checks.
            config.memory_reservation(0).memory_guard_size(64 << 10).memory_reservation_for_growth(16 << 20);
        }
        Engine::new(&config).context("cannot start the WebAssembly engine")
    };
    ENGINE.get_or_init(create).as_ref().map_err(Clone::clone)
}

/// Compiles a component into the cache, and checks that it fits the WIT.
pub(crate) fn prepare(bytes: &[u8], name: &str, folders: &Folders) -> Result<()> {
    let component = code_cache::load(Digest::of(bytes), folders, || Ok(bytes.into()));
    component.and_then(|(component, _)| instance::check_fit(&component)).map_err(|error| error.about(name))
}

/// Compiles every enabled plugin, so that no hook has to. Gives what is wrong with the cache, if anything is.
pub(crate) fn prepare_all(workspace: &Workspace) -> Result<Option<Error>> {
    let mut first_fault = None;
    for plugin in &workspace.policy.plugins {
        let _progress = console::progress(&format!("Compiling {}", plugin.name));
        let (_, fault) =
            loading::load_plugin(plugin, workspace, None).map_err(|error| error.about(&plugin.name))?;
        first_fault = first_fault.or(fault);
    }
    Ok(first_fault)
}
