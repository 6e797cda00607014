//! The end of a turn: held while checks fail, but never for ever.

use serde::{Deserialize, Serialize};
use tenter_core::digest::Digest;
use tenter_core::disk;
use tenter_core::error::BestEffort;
use tenter_core::event::{Answer, Outcome};
use tenter_history::Baseline;
use tenter_policy::HandlerKind;
use tenter_runtime::Occasion;

use crate::check_results::CheckOutcome;
use crate::gate_history::GateOutcome;
use crate::notices::unavailable_notices;
use crate::{checks, gate_history, report, selection};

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

pub(crate) fn answer(occasion: &Occasion) -> Answer {
    let session = occasion.session();
    let file =
        session.folder.join(if occasion.event().in_subagent { "subagent-gate.json" } else { "gate.json" });
    let fresh = || Memory { format: FORMAT, ..Memory::default() };
    let memory =
        disk::read_record(&file).filter(|memory: &Memory| memory.format == FORMAT).unwrap_or_else(fresh);

    let policy = occasion.policy();
    let mut notices: Vec<_> = unavailable_notices(occasion).collect();
    let release = |notices: Vec<String>| Answer { notice: notices.join("\n"), ..Answer::default() };

    let mut tasks = selection::select(occasion, HandlerKind::Check);
    let before = if tasks.is_empty() { None } else { state_of(occasion) };
    if before.is_some() && [memory.passed, memory.handed_back].contains(&before) {
        // A check without `files` may depend on more than the files.
        tasks.retain(|task| task.handler(policy).files.is_empty());
        if before == memory.handed_back && tasks.is_empty() {
            notices.push("tenter: the gate still fails, and nothing has changed since. `tenter gate` shows what is left.".into());
        }
    }
    if tasks.is_empty() {
        if memory.blocks > 0 {
            // If this fails, the next hand-back only comes sooner.
            disk::write_record(&file, &Memory { blocks: 0, ..memory }).or_trace("reset the count of blocks");
        }
        return release(notices);
    }

    let mut checked = checks::run(occasion, &tasks, memory.blocks);
    if let Ok(touched) = occasion.facts.changes() {
        // If this fails, their output is checked next time as if the agent had written it.
        Baseline::set_aside_output(&session, &occasion.workspace.project, &touched)
            .or_trace("set the checks' output aside");
    }
    let (after, attempt, most) = (state_of(occasion), memory.blocks + 1, policy.max_blocks);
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
    if !occasion.event().in_subagent {
        gate_history::record(
            &occasion.workspace,
            occasion.event().session.clone(),
            outcome,
            attempt,
            &checked,
        );
    }

    checks::tell_skips_once(&mut checked, &session);
    notices.append(&mut checked.notices);
    match outcome {
        GateOutcome::Block => {
            let title = format!(
                "tenter's gate holds the end of this turn ({attempt} of {most}). Fix this, then finish."
            );
            Answer { outcome: Outcome::Block(report::short(&title, &checked, &session)), ..release(notices) }
        }
        GateOutcome::HandBack => {
            let title = "tenter: the gate still fails, and the turn is handed back to you. This is left:";
            notices.push(report::short(title, &checked, &session));
            release(notices)
        }
        _ => release(notices),
    }
}

fn state_of(occasion: &Occasion) -> Option<Digest> {
    Some(Digest::of_parts([occasion.facts.changes().ok()?.fingerprint().0, occasion.policy().fingerprint?.0]))
}
