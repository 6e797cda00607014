//! Which of a run's failures the change has caused. Only those hold the turn.

use std::collections::BTreeSet;

use tenter_failures::{Comparison, compare, is_a_task_runners_line};
use tenter_sdk::snapshots::Moment;
use tenter_sdk::{Finding, Level, Result, changes};

use crate::folders::file_name;
use crate::output::{self, Kind, Problem};
use crate::pairing::new_and_old;
use crate::running::{Ending, Outcome, Run};
use crate::settings::{Settings, Stage, regex};
use crate::start::{self, ended_early};
use crate::{hints, memory};

/// More old failures than this are told as one.
const NAMED_OLD_TESTS: usize = 5;
const NEW_LINES_SHOWN: usize = 20;
const OLD_LINES_SHOWN: usize = 5;

#[derive(Default)]
pub struct Verdict {
    pub findings: Vec<Finding>,
    /// The names of the tests that failed before too.
    pub old_tests: Vec<String>,
    /// An old failure has ended the run early.
    pub was_cut_short: bool,
}

impl Verdict {
    pub fn holds(&self) -> bool {
        self.findings.iter().any(|finding| finding.level == Level::Error)
    }
}

impl From<Finding> for Verdict {
    fn from(finding: Finding) -> Self {
        Self { findings: vec![finding], ..Self::default() }
    }
}

/// `run` is the way to repeat the run that gave `outcome`, without measuring anything.
pub fn judge(settings: &Settings, run: &Run, outcome: &Outcome) -> Result<Verdict> {
    match outcome.ending {
        Ending::TimedOut => return Ok(run.failure(outcome).into()),
        Ending::Failed(_) => {}
        _ => return Ok(Verdict::default()),
    }
    // A few test files are quicker to repeat than a suite. If they fail alone as well, that was their retry.
    let confirmed =
        if start::is_known_to_fail(settings, run)? { None } else { failing_alone(settings, run, outcome)? };
    let before = start::outcome(settings, confirmed.as_ref().unwrap_or(run), outcome);

    let mut verdict = match &before {
        Ok(before) if outcome.problems.is_empty() => by_output(run, before, outcome)?,
        Ok(before) => by_problems(settings, run, before, outcome)?,
        Err(_) if outcome.problems.is_empty() => run.failure(outcome).into(),
        Err(_) => Verdict {
            findings: outcome.problems.iter().map(Problem::finding).collect(),
            ..Verdict::default()
        },
    };
    if let (Ok(before), None, false) = (&before, &confirmed, verdict.holds() || outcome.problems.is_empty()) {
        verdict.findings.extend(unparsed_failures(run, before, outcome)?);
    }
    let builds = outcome.names_a_test() || outcome.problems.is_empty();
    if verdict.holds() && run.job.stage == Stage::Test && confirmed.is_none() && builds {
        forgive_flaky(run, &run.now(settings)?, outcome, &mut verdict);
    }
    let doubt = match before {
        Ok(before)
            if outcome.names_a_test()
                && (ended_early(run, &before)? || (before.has_failed() && before.problems.is_empty())) =>
        {
            Some("an earlier failure kept some tests from running".into())
        }
        Ok(_) => None,
        Err(why) => Some(why.to_string()),
    };
    if let Some(why) = doubt.filter(|_| verdict.holds()) {
        let message = format!("It is not known whether all that {} reports is new: {why}.", run.title());
        verdict.findings.push(Finding::note("old-or-new", message));
    }
    memory::keep_outcome(settings, run, Moment::Now, outcome)?;
    hints::add(settings, run, outcome, &mut verdict.findings)?;
    Ok(verdict)
}

/// The run of only the failing test files, if all of the failures come again in it.
fn failing_alone<'a>(settings: &Settings, run: &Run<'a>, outcome: &Outcome) -> Result<Option<Run<'a>>> {
    let tests = run.job.language.map(|language| language.test_file_pattern()).transpose()?.flatten();
    let test_file = |problem: &Problem| {
        problem.path.clone().filter(|path| tests.as_ref().is_some_and(|tests| tests.is_match(path)))
    };
    let files: Option<BTreeSet<_>> = outcome.problems.iter().map(test_file).collect();
    let Some(files) = files.filter(|_| outcome.names_a_test() && run.tool.can_select()) else {
        return Ok(None);
    };
    // With no more files than that, the retry is the same run, and can wait until a failure proves new.
    let by_folder = run.job.language.is_some_and(|language| language.tests_by_folder);
    if run.is_selective() && (by_folder || run.tests.len() == files.len()) {
        return Ok(None);
    }
    let alone = run.selecting(settings, files.into_iter().collect())?;
    let again = alone.now(settings)?;
    Ok(Some(alone).filter(|_| outcome.problems.iter().all(|problem| again.has_failure_of(problem))))
}

fn worse(run: &Run, lines: &[String]) -> Finding {
    let lines = lines[..lines.len().min(NEW_LINES_SHOWN)].join("\n");
    Finding::error(
        run.tool.rule(),
        format!("{} failed before this change too, but this is new:\n{lines}", run.title()),
    )
}

fn by_output(run: &Run, before: &Outcome, now: &Outcome) -> Result<Verdict> {
    let title = run.title();
    // A known runner that names no test has run none.
    let may_have_run =
        run.tool.findings.is_none() && !ended_early(run, now)? && !now.text.contains("Traceback");
    let finding = match compare(&before.text, &now.text, &changes::paths()?) {
        _ if !before.has_failed() => run.failure(now),
        Comparison::Worse(lines) => worse(run, &lines),
        Comparison::Same if may_have_run => {
            let message = "failed in the same way before this change, so it holds nothing. If it stops at that failure, the rest is unchecked.";
            Finding::note("old-failure", format!("{title} {message}"))
        }
        Comparison::Same | Comparison::Unclear => {
            let own_lines: Vec<_> = now.text.lines().filter(|line| !is_a_task_runners_line(line)).collect();
            let tail = output::tail(&own_lines.join("\n"));
            let last_lines = tail
                .rmatch_indices('\n')
                .nth(OLD_LINES_SHOWN - 1)
                .map_or(tail.as_str(), |(start, _)| &tail[start..]);
            let message = "failed before this change too, and its output does not show whether anything else fails now.";
            Finding::skipped("old-or-new", format!("{title} {message}{last_lines}"))
        }
    };
    Ok(finding.into())
}

/// One command can run several suites, of which a parser knows only some.
fn unparsed_failures(run: &Run, before: &Outcome, now: &Outcome) -> Result<Option<Finding>> {
    let Comparison::Worse(mut lines) = compare(&before.text, &now.text, &[]) else { return Ok(None) };
    let is_a_verdict = regex(r"^\W*(FAIL|not ok)\b|\(signal: \d+")?;
    let is_parsed = |line: &str| {
        let line = line.replace("::", ".");
        now.problems.iter().any(|problem| {
            line.contains(&problem.rule)
                || problem.path.as_ref().is_some_and(|path| line.contains(file_name(path)))
        })
    };
    // Go sums up the failed tests of each package with such lines.
    lines.retain(|line| {
        is_a_verdict.is_match(line)
            && !is_parsed(line)
            && !line.starts_with("FAIL\t")
            && line.trim() != "FAIL"
    });
    Ok((!lines.is_empty()).then(|| worse(run, &lines)))
}

fn by_problems(settings: &Settings, run: &Run, before: &Outcome, now: &Outcome) -> Result<Verdict> {
    let (mut new, mut old) = new_and_old(&before.problems, &now.problems)?;
    if !settings.lints_changed_lines_only() {
        let is_touched =
            |problem: &mut &Problem| problem.path.as_ref().is_some_and(|path| run.job.files.contains(path));
        new.extend(old.extract_if(.., |problem| problem.kind == Kind::Lint && is_touched(problem)));
    }
    let mut findings: Vec<_> = new.iter().map(|problem| problem.finding()).collect();
    let (tests, others): (Vec<&Problem>, Vec<_>) = old.iter().partition(|problem| problem.kind == Kind::Test);
    let note = |message: String| Finding::note("old-failure", message);
    if tests.len() > NAMED_OLD_TESTS {
        findings.push(note(format!(
            "{} has tests that failed before this change. They hold nothing; `tenter gate --all` lists them.",
            run.title()
        )));
    } else {
        // Go reports a test as failed whenever one of its subtests is.
        let is_a_parent =
            |test: &Problem| now.problems.iter().any(|one| one.rule.starts_with(&format!("{}/", test.rule)));
        findings.extend(tests.iter().filter(|test| !is_a_parent(test)).map(|test| {
            note(format!("The test `{}` failed before this change too, so it holds nothing.", test.rule))
        }));
    }
    if !others.is_empty() {
        findings.push(note(format!(
            "{} reports problems from before this change. They hold nothing; `tenter gate --all` lists them.",
            run.title()
        )));
    }
    let was_cut_short = new.is_empty() && ended_early(run, now)?;
    Ok(Verdict { findings, old_tests: tests.iter().map(|test| test.rule.clone()).collect(), was_cut_short })
}

fn forgive_flaky(run: &Run, again: &Outcome, first: &Outcome, verdict: &mut Verdict) {
    // A run that failed without naming anything says nothing about single tests.
    if again.ending != Ending::Passed && !again.names_a_test() {
        return;
    }
    for finding in verdict.findings.iter_mut().filter(|finding| finding.level == Level::Error) {
        let name = match first.problems.iter().find(|problem| problem.rule == finding.rule) {
            Some(problem) if problem.kind == Kind::Test && !again.has_failure_of(problem) => {
                format!("The test `{}`", problem.rule)
            }
            None if again.ending == Ending::Passed => run.title(),
            _ => continue,
        };
        *finding =
            Finding::note("flaky", format!("{name} is flaky: it failed, and passed when it was run again."));
    }
}
