//! `tenter -- claude ...`: one run of an agent under tenter, with no settings file changed.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use super::doctor::policy_faults;
use crate::agents::wiring::guarded_command;
use crate::disk::real_path;
use crate::error::{Context, Error, Result};
use crate::policy::Options;
use crate::workspace::Workspace;

/// Returns only if the agent cannot be started: it takes this process over, with its signals and exit status.
pub(crate) fn run(packs: Vec<PathBuf>, command: Vec<OsString>) -> Result<u8> {
    let options = Options { packs };
    let workspace = Workspace::here(&options)?;
    let mut agent =
        guarded_command(&command, &options.packs, &workspace.project.root, &workspace.folders.home)?;
    if let Some(fault) = policy_faults(&workspace).into_iter().next() {
        return Err(fault);
    }

    // The hooks find tenter on PATH, and it has to be this one.
    let own = real_path(&env::current_exe().context("cannot find tenter's own program")?);
    if !which::which("tenter").is_ok_and(|found| real_path(&found) == own) {
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = own.parent().map(PathBuf::from).into_iter().chain(env::split_paths(&path));
        agent.env("PATH", env::join_paths(folders).context("cannot put tenter on PATH")?);
    }
    let cause = agent.exec();
    Err(Error::new(format_args!("cannot start {}: {cause}", agent.get_program().display())))
}
