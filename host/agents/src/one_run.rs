//! Wiring that lasts for one run of an agent, given on its command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use tenter_core::error::{Error, Result};
use tenter_core::event::EventKind;

use crate::agent::{NamedEvent, OneRun};
use crate::known;
use crate::wiring::hooks;
use crate::wiring::hooks::GUARDED_RUN_VARIABLE;
use crate::wiring::site::Site;

/// The agent's command line, with tenter's hooks and these rule packs added.
pub fn guarded_command(words: &[OsString], packs: &[PathBuf], root: &Path, home: &Path) -> Result<Command> {
    let (program, arguments) = words.split_first().ok_or_else(|| Error::usage("no agent to run"))?;
    let name = Path::new(program).file_name().unwrap_or_default();
    let Some(agent) = name.to_str().and_then(known::named) else {
        let error = Error::usage(format_args!("`{}` is not an agent that tenter knows", program.display()));
        return Err(error.hint("For example: tenter --rules pack.yaml -- claude"));
    };
    let mut options = String::new();
    for pack in packs {
        let quoted = pack.to_str().and_then(|pack| shlex::try_quote(pack).ok());
        let quoted =
            quoted.ok_or_else(|| Error::new(format_args!("the path {} is not text", pack.display())))?;
        options.extend([" --rules ", &*quoted]);
    }
    // Packs hold only guards. Other entries stay as `init` writes them, so that none runs twice.
    let group = |event: NamedEvent| {
        let options = if event.1 == EventKind::BeforeTool { options.as_str() } else { "" };
        json!({ "hooks": [hooks::entry_with(agent, event, options)] })
    };
    let groups = agent.events().iter().map(|&event| (event, group(event))).collect();
    let is_wired = Site::project(agent, root).is_wired() || Site::user(agent, home).is_wired();
    let mut command = Command::new(program);
    command.args(agent.arguments_for_one_run(&OneRun {
        arguments,
        groups,
        has_packs: !packs.is_empty(),
        is_wired,
    })?);
    command.env(GUARDED_RUN_VARIABLE, "1");
    Ok(command)
}
