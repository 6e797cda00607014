//! The latest runs of the gate in this repository.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tenter_core::disk;
use tenter_core::error::{BestEffort, Result};
use tenter_policy::Workspace;
use tenter_runtime::wit::check::Level;

use crate::audit;
use crate::check_results::Checked;

const FORMAT: u32 = 1;
const RUNS_KEPT: usize = 500;
const FAILURES_PER_RUN: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GateOutcome {
    Pass,
    Block,
    HandBack,
    /// Nothing failed, but something was not checked.
    Incomplete,
    /// In a terminal, where there is no turn to hold.
    Fail,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GateRun {
    pub ts: String,
    pub session: Option<String>,
    pub outcome: GateOutcome,
    pub(crate) attempt: u32,
    pub failures: Vec<Failure>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failure {
    pub plugin: String,
    pub check: String,
    pub rule: String,
    pub path: Option<String>,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
struct History {
    format: u32,
    runs: Vec<GateRun>,
}

fn file(workspace: &Workspace) -> PathBuf {
    workspace.project.state_folder(&workspace.folders).join("gate-history.json")
}

/// Oldest first.
pub fn read(workspace: &Workspace) -> Vec<GateRun> {
    let history = disk::read_record::<History>(&file(workspace)).filter(|history| history.format == FORMAT);
    history.map(|history| history.runs).unwrap_or_default()
}

/// As with the audit log, a failure to record changes no verdict.
pub fn record(
    workspace: &Workspace,
    session: Option<String>,
    outcome: GateOutcome,
    attempt: u32,
    checked: &Checked,
) {
    let failures = checked.enforced().flat_map(|result| {
        let errors = result.findings.iter().filter(|finding| finding.level == Level::Error);
        errors.map(|finding| Failure {
            plugin: result.plugin.clone(),
            check: result.check.clone(),
            rule: audit::redacted(&finding.rule, 100),
            path: finding.path.as_deref().map(|path| audit::redacted(path, 300)),
            message: audit::redacted(&finding.message, 200),
        })
    });
    let run = GateRun {
        ts: format!("{:.0}", jiff::Timestamp::now()),
        session,
        outcome,
        attempt,
        failures: failures.take(FAILURES_PER_RUN).collect(),
    };
    append(workspace, run).or_trace("record the gate's run");
}

fn append(workspace: &Workspace, run: GateRun) -> Result<()> {
    let file = file(workspace);
    let _lock = tenter_core::locks::lock(&file.with_extension("lock"))?;
    let mut runs = read(workspace);
    runs.push(run);
    runs.drain(..runs.len().saturating_sub(RUNS_KEPT));
    disk::write_record(&file, &History { format: FORMAT, runs })
}
