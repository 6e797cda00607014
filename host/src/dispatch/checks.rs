//! Running checks, after a call or at the gate.

use std::sync::Arc;

use serde::Serialize;

use super::{approval_notice, report, run_notices};
use crate::activation::{self, Task};
use crate::audit::{Entry, Matched};
use crate::config::RuleVerdict;
use crate::event::{Answer, Outcome};
use crate::facts::Facts;
use crate::runtime::{self, Guest, Ran};
use crate::wit::check::{Finding, Level};

const FAILED_RULE: &str = "check-failed";
pub(super) const UNAPPROVED_RULE: &str = "not-approved";

#[derive(Debug, Serialize)]
pub(crate) struct CheckResult {
    pub plugin: String,
    pub check: String,
    pub outcome: CheckOutcome,
    /// The plugin is in observe mode, so this holds nothing.
    pub observed: bool,
    #[serde(serialize_with = "report::findings_as_json")]
    pub findings: Vec<Finding>,
    pub duration_ms: u128,
    #[serde(skip)]
    pub log: String,
}

/// From the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CheckOutcome {
    Pass,
    /// Some or all of it was not checked.
    Skipped,
    Fail,
    /// The check itself crashed or ran out of time.
    Error,
}

#[derive(Debug, Default)]
pub(crate) struct Checked {
    pub results: Vec<CheckResult>,
    pub notices: Vec<String>,
    /// What was refused to checks that carried on.
    pub refusals: Vec<String>,
}

impl CheckOutcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Skipped => "skipped",
            Self::Fail => "fail",
            Self::Error => "error",
        }
    }
}

impl Checked {
    pub fn enforced(&self) -> impl Iterator<Item = &CheckResult> {
        self.results.iter().filter(|result| !result.observed)
    }

    pub fn outcome(&self) -> CheckOutcome {
        self.enforced().map(|result| result.outcome).max().unwrap_or(CheckOutcome::Pass)
    }

    /// Drops the skips that this agent session has heard of, and tells the user of the others.
    pub(super) fn tell_skips_once(&mut self, facts: &Facts) {
        for result in self.results.iter_mut().filter(|result| !result.observed) {
            result.findings.retain(|finding| {
                let is_news = finding.level != Level::Skipped
                    || (finding.rule != UNAPPROVED_RULE && facts.session().is_first(&finding.message));
                if is_news && finding.level == Level::Skipped {
                    self.notices.push(format!("tenter: {}", report::finding_in_plain_words(finding, 1000)));
                }
                is_news
            });
        }
    }
}

pub(crate) fn run(facts: &Arc<Facts>, tasks: &[Task]) -> Checked {
    let policy = &facts.workspace.policy;
    let (waiting, approved): (Vec<Task>, Vec<Task>) =
        tasks.iter().partition(|task| task.plugin(policy).awaits_approval_in(facts.event.kind));
    let (fixers, readers): (Vec<Task>, Vec<Task>) =
        approved.iter().partition(|task| task.handler(policy).fixes);

    // Two plugins must not rewrite one file at once, nor a linter read it halfway.
    let same_plugin = |left: &Task, right: &Task| std::ptr::eq(left.plugin(policy), right.plugin(policy));
    let stages = fixers.chunk_by(same_plugin).chain([readers.as_slice()]);
    let mut runs: Vec<_> =
        stages.flat_map(|stage| runtime::run(facts, stage.iter().copied(), Guest::check)).collect();

    let mut notices = run_notices(facts, &runs);
    let refusals = runs.iter().flat_map(Ran::refusals_coped_with).collect();
    if !waiting.is_empty() {
        notices.extend(approval_notice(facts));
    }
    runs.extend(waiting.into_iter().map(|task| Ran {
        task,
        result: Ok(vec![unapproved()]),
        log: String::new(),
        refusals: Vec::new(),
        fault: None,
        duration: Default::default(),
    }));
    Checked { results: runs.into_iter().map(|ran| conclude(facts, ran)).collect(), notices, refusals }
}

fn unapproved() -> Finding {
    finding(Level::Skipped, UNAPPROVED_RULE, "It needs approval first: run `tenter trust`.".into())
}

fn finding(level: Level, rule: &str, message: String) -> Finding {
    Finding { level, rule: rule.into(), message, path: None, line: None, fix: None }
}

fn conclude(facts: &Facts, ran: Ran<Vec<Finding>>) -> CheckResult {
    let (plugin, handler) =
        (ran.task.plugin(&facts.workspace.policy), ran.task.handler(&facts.workspace.policy));
    let failure = ran.failure();
    let lacked_approval = ran.lacked_approval();
    let mut findings = ran.result.unwrap_or_default();
    findings.extend(lacked_approval.then(unapproved));
    findings.retain_mut(|finding| {
        let verdict = plugin.details().verdicts.get(&finding.rule).copied();
        if verdict == Some(RuleVerdict::Warn) && finding.level == Level::Error {
            finding.level = Level::Note;
        }
        verdict.is_none_or(|verdict| verdict >= RuleVerdict::Warn)
    });
    let has = |level| findings.iter().any(|finding| finding.level == level);
    let outcome = match &failure {
        Some(_) => CheckOutcome::Error,
        None if has(Level::Error) => CheckOutcome::Fail,
        None if has(Level::Skipped) => CheckOutcome::Skipped,
        None => CheckOutcome::Pass,
    };
    let message = |cause| {
        format!("The plugin `{}` could not run this check, so nothing is known to pass: {cause}", plugin.name)
    };
    findings.extend(failure.map(|cause| finding(Level::Error, FAILED_RULE, message(cause))));
    findings.sort_by_key(|finding| finding.level != Level::Error);

    let hidden = plugin.observe && outcome >= CheckOutcome::Fail;
    let mut entry =
        Entry::new(facts, if hidden { "pass" } else { outcome.name() }, Some(plugin), ran.duration);
    let weighty = findings.iter().filter(|finding| finding.level != Level::Note);
    let matched = |finding: &Finding| Matched {
        plugin: &plugin.name,
        rule: crate::text::shorten(&finding.rule, 200).into(),
        decision: if finding.level == Level::Error { "fail" } else { "skipped" },
    };
    entry.matched = weighty.map(matched).collect();
    entry.rule = entry.matched.first().map(|first| first.rule.clone());
    (entry.check, entry.would) = (Some(handler.name.as_str()), hidden.then_some(outcome.name()));
    entry.write(facts);

    CheckResult {
        plugin: plugin.name.clone(),
        check: handler.name.clone(),
        outcome,
        observed: plugin.observe,
        findings,
        duration_ms: ran.duration.as_millis(),
        log: ran.log,
    }
}

/// After a tool call.
pub(super) fn answer(facts: &Arc<Facts>) -> Answer {
    let mut checked = run(facts, &activation::select(facts));
    checked.tell_skips_once(facts);
    let notice = checked.notices.join("\n");
    if checked.outcome() >= CheckOutcome::Fail {
        let text =
            report::short("tenter's checks found problems. Fix them before you go on.", &checked, facts);
        return Answer { outcome: Outcome::Block(text), context: String::new(), notice };
    }
    let has_news = checked.enforced().any(|result| !result.findings.is_empty());
    let context =
        if has_news { report::short("From tenter's checks:", &checked, facts) } else { String::new() };
    Answer { outcome: Outcome::Pass, context, notice }
}
