//! Compiling plugins while the user waits, so that no hook has to.

use tenter_core::error::{Error, Result};
use tenter_policy::Workspace;
use tenter_runtime::prepare_all;

use crate::console;

/// Gives what is wrong with the cache, if anything is.
pub(crate) fn compile_all(workspace: &Workspace) -> Result<Option<Error>> {
    let progress = console::progress("Compiling");
    prepare_all(workspace, |plugin| progress.set_message(format!("Compiling {}", plugin.name)))
}
