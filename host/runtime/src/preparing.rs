//! Compiling plugins ahead of the hooks that need them.

use tenter_core::digest::Digest;
use tenter_core::error::{Error, Result};
use tenter_core::folders::Folders;
use tenter_policy::{Plugin, Workspace};

use crate::{code_cache, instance, loading};

/// Compiles a component into the cache, and checks that it fits the WIT.
pub fn prepare(bytes: &[u8], name: &str, folders: &Folders) -> Result<()> {
    let component = code_cache::load(Digest::of(bytes), folders, || Ok(bytes.into()));
    component.and_then(|(component, _)| instance::check_fit(&component)).map_err(|error| error.about(name))
}

/// Compiles every enabled plugin, so that no hook has to. Gives what is wrong with the cache, if anything is.
pub fn prepare_all(workspace: &Workspace, starting: impl Fn(&Plugin)) -> Result<Option<Error>> {
    let mut first_fault = None;
    for plugin in &workspace.policy.plugins {
        starting(plugin);
        let (_, fault) =
            loading::load_plugin(plugin, workspace, None).map_err(|error| error.about(&plugin.name))?;
        first_fault = first_fault.or(fault);
    }
    Ok(first_fault)
}
