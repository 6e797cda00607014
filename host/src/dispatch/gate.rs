//! The end of a turn: held while checks fail, but never for ever.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::checks::{self, CheckOutcome};
use super::history::{self, GateOutcome};
use super::{report, unavailable_notices};
use crate::activation;
use crate::changes::Baseline;
use crate::digest::Digest;
use crate::disk;
use crate::event::{Answer, Outcome};
use crate::facts::Facts;

const FORMAT: u32 = 1;

/// The agent's own count cannot be used: it starts again after any tool call.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Memory {
    format: u32,
    blocks: u32,
    /// The touched files and the policy at the last pass.
    passed: Option<Digest>,
    /// The same at the last hand-back.
    handed_back: Option<Digest>,
}

pub(super) fn answer(mut facts: Facts) -> Answer {
    let file =
        facts.session().folder.join(if facts.event.in_subagent { "subagent-gate.json" } else { "gate.json" });
    let fresh = || Memory { format: FORMAT, ..Memory::default() };
    let memory =
        disk::read_record(&file).filter(|memory: &Memory| memory.format == FORMAT).unwrap_or_else(fresh);
    facts.retries = memory.blocks;
    let facts = Arc::new(facts);
    let policy = &facts.workspace.policy;
    let mut notices: Vec<_> = unavailable_notices(&facts).collect();
    let release = |notices: Vec<String>| Answer { notice: notices.join("\n"), ..Answer::default() };

    let mut tasks = activation::select(&facts);
    let before = if tasks.is_empty() { None } else { state_of(&facts) };
    if before.is_some() && [memory.passed, memory.handed_back].contains(&before) {
        // A check without `files` may depend on more than the files.
        tasks.retain(|task| task.handler(policy).files.is_empty());
        if before == memory.handed_back && tasks.is_empty() {
            notices.push("tenter: the gate still fails, and nothing has changed since. `tenter gate` shows what is left.".into());
        }
    }
    if tasks.is_empty() {
        if memory.blocks > 0 {
            let _ = disk::write_record(&file, &Memory { blocks: 0, ..memory });
        }
        return release(notices);
    }

    let mut checked = checks::run(&facts, &tasks);
    if let Ok(touched) = facts.changes() {
        // If this fails, their output is checked next time as if the agent had written it.
        let _ = Baseline::disown_output(&facts, &touched);
    }
    let (after, attempt, most) = (state_of(&facts), memory.blocks + 1, policy.max_blocks);
    let (mut outcome, next) = match checked.outcome() {
        CheckOutcome::Pass if before.is_some() && before == memory.handed_back => {
            (GateOutcome::Pass, Memory { blocks: 0, ..memory })
        }
        CheckOutcome::Pass => (GateOutcome::Pass, Memory { passed: after, ..fresh() }),
        CheckOutcome::Skipped => (GateOutcome::Incomplete, fresh()),
        _ if attempt > most => (GateOutcome::HandBack, Memory { handed_back: after, ..fresh() }),
        _ => (GateOutcome::Block, Memory { blocks: attempt, ..fresh() }),
    };
    // A block that cannot be counted could never end.
    if let (Err(error), GateOutcome::Block) = (disk::write_record(&file, &next), outcome) {
        notices.push(format!("tenter cannot count the gate's blocks, so it does not hold the turn: {error}"));
        outcome = GateOutcome::HandBack;
    }
    if !facts.event.in_subagent {
        history::record(&facts, outcome, attempt, &checked);
    }

    checked.tell_skips_once(&facts);
    notices.append(&mut checked.notices);
    match outcome {
        GateOutcome::Block => {
            let title = format!(
                "tenter's gate holds the end of this turn ({attempt} of {most}). Fix this, then finish."
            );
            Answer { outcome: Outcome::Block(report::short(&title, &checked, &facts)), ..release(notices) }
        }
        GateOutcome::HandBack => {
            let title = "tenter: the gate still fails, and the turn is handed back to you. This is left:";
            notices.push(report::short(title, &checked, &facts));
            release(notices)
        }
        _ => release(notices),
    }
}

fn state_of(facts: &Facts) -> Option<Digest> {
    Some(Digest::of_parts([facts.changes().ok()?.fingerprint().0, facts.workspace.policy.fingerprint?.0]))
}
