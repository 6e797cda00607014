//! `tenter trust`: the user's approval of what a project asks for.

use super::console;
use crate::error::Result;
use crate::grants::{approvals::Approvals, in_plain_words};
use crate::policy::Options;
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Approve without asking
    #[arg(long, short)]
    yes: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<u8> {
    let workspace = Workspace::here(&Options::default())?;
    if workspace.policy.plugins.iter().all(|plugin| plugin.details().pending.is_empty()) {
        console::say("Nothing waits for approval.");
    }
    approve_pending(&workspace, arguments.yes)?;
    workspace.policy.unavailable.iter().for_each(|missing| console::warn(&missing.error));
    Ok(0)
}

/// Shows what waits, if anything does, asks, and records the answer.
pub(crate) fn approve_pending(workspace: &Workspace, yes: bool) -> Result<()> {
    let waiting: Vec<_> =
        workspace.policy.plugins.iter().filter(|plugin| !plugin.details().pending.is_empty()).collect();
    if waiting.is_empty() {
        return Ok(());
    }
    for plugin in &waiting {
        let details = plugin.details();
        console::say(format_args!(
            "{} {} ({}) asks for approval:",
            plugin.name, details.version, details.publisher
        ));
        console::say(in_plain_words(&details.pending));
    }
    console::confirm("Approve this?", yes)?;
    for plugin in waiting {
        let details = plugin.details();
        let scope = Some(&workspace.project).filter(|_| !details.from_user);
        Approvals::update(scope, &workspace.folders, |approvals| {
            approvals.approve(&plugin.name, &details.publisher, &details.pending);
        })?;
    }
    console::say("Approved. You are asked again only if these grants widen.");
    Ok(())
}
