//! What is on, what waits, and what to do next.

use serde::Serialize;

use crate::agents;
use crate::agents::wiring::{self, Finding};
use crate::disk::path_text;
use crate::dispatch::history::{self, GateOutcome, GateRun};
use crate::dispatch::tools;
use crate::event::EventKind;
use crate::workspace::Workspace;

#[derive(Serialize)]
pub(crate) struct Status {
    pub version: &'static str,
    pub project: String,
    pub configured: bool,
    /// Those whose hooks are wired.
    pub agents: Vec<String>,
    /// Those with something to run.
    pub plugins: Vec<PluginStatus>,
    pub last_gate: Option<GateRun>,
    pub waiting: Vec<String>,
    pub next: String,
}

#[derive(Serialize)]
pub(crate) struct PluginStatus {
    pub name: String,
    pub version: String,
    pub mode: &'static str,
    pub approved: bool,
}

impl Status {
    pub fn of(workspace: &Workspace) -> Self {
        let policy = &workspace.policy;
        let agents = agents::wired(&workspace.project, &workspace.folders);
        let active = policy.listed().filter(|plugin| !plugin.handlers.is_empty());
        let plugins: Vec<_> = active
            .map(|plugin| PluginStatus {
                name: plugin.name.clone(),
                version: plugin.details().version.clone(),
                mode: if plugin.observe { "observe" } else { "enforce" },
                approved: plugin.details().pending.is_empty(),
            })
            .collect();
        let last_gate = history::read(workspace).pop();

        let unapproved: Vec<_> =
            plugins.iter().filter(|plugin| !plugin.approved).map(|plugin| plugin.name.as_str()).collect();
        let mut waiting: Vec<_> =
            policy.unavailable.iter().map(|missing| missing.error.message.clone()).collect();
        waiting
            .extend((!unapproved.is_empty()).then(|| format!("your approval for {}", unapproved.join(", "))));
        waiting.extend(policy.loosenings.iter().map(|line| format!("your approval to loosen: {line}")));
        waiting.extend(
            [EventKind::Tool, EventKind::Command].into_iter().flat_map(|kind| tools::by_name(policy, kind).1),
        );

        let wiring = wiring::diagnose(&workspace.project.config_folder, &workspace.folders.home);
        let has_broken_hooks =
            !agents.is_empty() && wiring.iter().any(|finding| matches!(finding, Finding::Problem(_)));
        waiting.extend(has_broken_hooks.then(|| "a repair of the hooks, which may not be running".into()));

        let next = match last_gate.as_ref().map(|run| run.outcome) {
            _ if let Some(missing) = policy.unavailable.first() => {
                missing.error.hint.as_deref().unwrap_or("Run `tenter sync`.")
            }
            _ if agents.is_empty() => "Run `tenter init` to wire your agent's hooks.",
            _ if has_broken_hooks => "Run `tenter doctor` to see what is wrong with the hooks.",
            _ if !policy.configured => "Run `tenter init` to turn on checks and the gate here.",
            _ if !unapproved.is_empty() || !policy.loosenings.is_empty() => {
                "Run `tenter trust` to see and approve what waits."
            }
            Some(GateOutcome::Pass) => "Nothing. All is well.",
            Some(GateOutcome::Incomplete) => "Run `tenter gate` to see what could not be checked.",
            Some(_) => "Run `tenter gate --explain` to see what fails.",
            None => "Run `tenter gate --all` to see where the project stands.",
        };
        Self {
            version: crate::VERSION,
            project: path_text(&workspace.project.root),
            configured: policy.configured,
            next: next.into(),
            agents,
            plugins,
            last_gate,
            waiting,
        }
    }
}
