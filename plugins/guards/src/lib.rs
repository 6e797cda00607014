//! The default guards: against irreversible commands, secret leaks, weakened standards and tampering.

mod commands;
mod files;
mod inline_code;
mod options;
mod words;

use tenter_sdk::{Decision, Result, shell};

tenter_sdk::guards! {
    "shell" => judge_shell,
    "files" => files::judge_tool,
    "settings" => files::judge_config_change,
}

fn judge_shell() -> Result<Vec<Decision>> {
    let analysis = commands::complete(shell::current());
    let mut decisions = commands::judge(&analysis)?;
    files::judge_shell(&analysis.commands, &mut decisions)?;
    let mut seen = std::collections::BTreeSet::new();
    decisions.retain(|decision| seen.insert((decision.rule.clone(), decision.reason.clone())));
    Ok(decisions)
}
