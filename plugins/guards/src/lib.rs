//! The default guards: against irreversible commands, secret leaks, weakened standards and tampering.
//!
//! This crate is internal to tenter, and has no stable API. What is public is there for the fuzz targets.

mod commands;
mod files;
mod inline_code;
mod options;
mod words;

use tenter_sdk::{Decision, Result, shell};

pub use files::judge_tool;

tenter_sdk::guards! {
    "shell" => judge_shell,
    "files" => judge_tool,
    "settings" => files::judge_config_change,
}

pub fn judge_shell() -> Result<Vec<Decision>> {
    let analysis = commands::complete(shell::current());
    let mut decisions = commands::judge(&analysis)?;
    files::judge_shell(&analysis.commands, &mut decisions)?;
    let mut seen = std::collections::BTreeSet::new();
    decisions.retain(|decision| seen.insert((decision.rule.clone(), decision.reason.clone())));
    Ok(decisions)
}
