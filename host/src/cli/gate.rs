//! `tenter gate`: the end-of-turn checks, from a terminal or CI.

use std::sync::Arc;

use serde_json::json;

use super::console;
use crate::activation;
use crate::changes::ChangeSet;
use crate::dispatch::checks::{self, CheckOutcome};
use crate::dispatch::history::{self, GateOutcome};
use crate::dispatch::report;
use crate::error::{Error, Result};
use crate::event::{Event, EventKind};
use crate::facts::Facts;
use crate::policy::Options;
use crate::text::{count, one_line};
use crate::workspace::Workspace;

const SCREEN_CHARACTERS: usize = 4000;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Check every file, as if all of it were new
    #[arg(long, group = "files")]
    all: bool,
    /// Check what has changed since HEAD left this revision
    #[arg(long, group = "files", value_name = "REF")]
    base: Option<String>,
    /// Check the staged files, as they are in the working tree
    #[arg(long, group = "files")]
    staged: bool,
    /// Print the whole report, with the plugins' logs
    #[arg(long)]
    explain: bool,
    /// Print the whole report as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<u8> {
    let workspace = Workspace::here(&Options::default())?;
    let project = &workspace.project;
    if let Some(missing) = workspace.policy.unavailable.first() {
        return Err(missing.error.clone());
    }
    if !workspace.policy.configured {
        let error =
            Error::new(format_args!("{} has no tenter.toml, so no checks are on", project.root.display()));
        return Err(error.hint("Run `tenter init`."));
    }
    let changes = match &arguments {
        Arguments { all: true, .. } => ChangeSet::everything(project),
        Arguments { staged: true, .. } => ChangeSet::staged(project),
        Arguments { base, .. } => ChangeSet::since(project, base.as_deref()),
    }?;
    if arguments.staged {
        for path in changes.partly_staged()? {
            console::warn(one_line(&format!("{path} has unstaged changes, and is checked with them.")));
        }
    }
    let files: Vec<_> = changes.files().iter().map(|file| file.path.clone()).collect();

    let progress = console::progress(&format!("Checking {}", count(files.len(), "file")));
    let mut facts = Facts::new(Event::new(EventKind::Stop, project.root.clone()), workspace.clone())
        .with_changes(changes);
    facts.progress = Some(progress.clone());
    let facts = Arc::new(facts);
    let checked = checks::run(&facts, &activation::select(&facts));
    progress.finish_and_clear();

    let (outcome, summary) = match checked.outcome() {
        CheckOutcome::Pass if checked.results.is_empty() => {
            (GateOutcome::Pass, "The gate passes: there is nothing to check")
        }
        CheckOutcome::Pass => (GateOutcome::Pass, "The gate passes"),
        CheckOutcome::Skipped => {
            (GateOutcome::Incomplete, "The gate does not pass: something could not be checked")
        }
        CheckOutcome::Fail | CheckOutcome::Error => (GateOutcome::Fail, "The gate fails"),
    };
    if !checked.results.is_empty() {
        history::record(&facts, outcome, 1, &checked);
    }
    let status = u8::from(outcome != GateOutcome::Pass);
    if arguments.json {
        console::say_json(&json!({ "outcome": outcome, "files": files, "checks": checked.results }))?;
        return Ok(status);
    }

    if arguments.explain {
        checked.refusals.iter().for_each(console::warn);
        console::write(&report::full(checked.results.iter()));
        for result in checked.results.iter().filter(|result| !result.log.is_empty()) {
            console::say(format_args!("Log of {}/{}:\n{}", result.plugin, result.check, result.log));
        }
    } else {
        let (text, is_cut) =
            report::cut_to_size(&checked.results.iter().collect::<Vec<_>>(), SCREEN_CHARACTERS);
        console::write(&(text + if is_cut { "Add --explain for the whole report.\n" } else { "" }));
    }
    checked.notices.iter().for_each(console::warn);
    console::say(format_args!(
        "{summary} ({}, {}).",
        count(files.len(), "file"),
        count(checked.results.len(), "check")
    ));
    Ok(status)
}
