//! `tenter NAME ...`, for a command that a plugin provides.

use std::ffi::{OsStr, OsString};
use std::sync::Arc;

use super::console;
use crate::dispatch::tools;
use crate::error::{Error, Result};
use crate::event::{Event, EventKind};
use crate::facts::Facts;
use crate::policy::Options;
use crate::runtime;
use crate::workspace::{Workspace, current_folder};

pub(crate) fn run(name: &OsStr, arguments: &[OsString]) -> Result<u8> {
    let text = |word: &OsStr| word.to_string_lossy().into_owned();
    let (name, arguments) = (text(name), arguments.iter().map(|word| text(word)).collect::<Vec<_>>());
    let workspace = Workspace::here(&Options::default())?;
    let Some(&task) = tools::by_name(&workspace.policy, EventKind::Command).0.get(name.as_str()) else {
        let error = Error::usage(format_args!("there is no command `{name}`"));
        return Err(error.hint("`tenter --help` lists the commands, and `tenter list` those of plugins."));
    };
    let plugin = task.plugin(&workspace.policy);
    if plugin.awaits_approval_in(EventKind::Command)
        && !arguments.iter().any(|word| word == "--help" || word == "-h")
    {
        let error = Error::new(format_args!("the plugin `{}` needs your approval first", plugin.name));
        return Err(error.hint("Run `tenter trust`."));
    }

    let progress = console::progress(&name);
    let mut facts = Facts::new(Event::new(EventKind::Command, current_folder()?), workspace.clone());
    facts.progress = Some(progress.clone());
    let runs = runtime::run(&Arc::new(facts), [task], move |guest| guest.command(&arguments));
    progress.finish_and_clear();
    let mut status = 1;
    for ran in runs {
        if let Some(cause) = ran.failure() {
            return Err(Error::new(format_args!("{name}: {cause}")));
        }
        ran.refusals.iter().for_each(|refusal| console::warn(&refusal.text));
        if !ran.log.is_empty() {
            console::warn(ran.log.trim_end());
        }
        status = ran.result.unwrap_or(1);
    }
    Ok(status)
}
