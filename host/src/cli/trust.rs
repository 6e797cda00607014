//! `tenter trust`: the user's approval of what a project asks for.

use super::console;
use crate::error::Result;
use crate::grants::{approvals::Approvals, in_brief, in_plain_words, widening};
use crate::policy::{Candidate, Details, Options, Policy};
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
    approve_beyond(None, workspace, yes)
}

/// The same, but what already waited under the `earlier` policy goes on waiting.
pub(super) fn approve_beyond(earlier: Option<&Policy>, workspace: &Workspace, yes: bool) -> Result<()> {
    let with_new_grants = workspace.policy.plugins.iter().map(|plugin| {
        let before = earlier.and_then(|policy| policy.plugin(&plugin.name));
        (plugin, widening(before.map_or(&[], |before| &before.details().pending), &plugin.details().pending))
    });
    let waiting: Vec<_> = with_new_grants.filter(|(_, grants)| !grants.is_empty()).collect();
    if waiting.is_empty() {
        return Ok(());
    }
    let built_ins = Candidate::built_ins()?;
    for (plugin, grants) in &waiting {
        let Details { version, publisher, .. } = plugin.details();
        console::say(format_args!("{} {version} ({publisher}) asks for approval:", plugin.name));
        console::say(match built_ins.iter().find(|built_in| built_in.digest == plugin.digest) {
            Some(built_in) => in_brief(grants, &built_in.manifest.run),
            None => in_plain_words(grants),
        });
    }
    console::say("`tenter list` shows each command in full.");
    console::confirm("Approve this?", yes)?;
    for (plugin, grants) in waiting {
        let details = plugin.details();
        let scope = Some(&workspace.project).filter(|_| !details.from_user);
        Approvals::update(scope, &workspace.folders, |approvals| {
            approvals.approve(&plugin.name, &details.publisher, &grants);
        })?;
    }
    console::say("Approved. You are asked again only if these grants widen.");
    Ok(())
}
