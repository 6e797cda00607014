//! Which of a run's failures the change has caused. Only those hold the turn.

use std::collections::BTreeSet;

use tenter_failures::{Comparison, compare, refused_path, steady};
use tenter_sdk::snapshots::{self, Moment};
use tenter_sdk::{Finding, Level, Result, changes, paths};

use crate::output::{self, Kind, Problem};
use crate::running::{Ending, Outcome, Run};
use crate::settings::{Settings, Stage, matches};
use crate::{dependencies, memory};

/// More old failures than this are told as one.
const NAMED_OLD_TESTS: usize = 5;
const NEW_LINES_SHOWN: usize = 20;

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
    let known = if compares(run) {
        run.as_at_start()?.map(|earlier| memory::outcome_at_start(settings, &earlier)).transpose()?.flatten()
    } else {
        None
    };
    // A few test files are quicker to repeat than a suite. If they fail alone as well, that was their retry.
    let confirmed = if known.is_some_and(|known| known.has_failed()) {
        None
    } else {
        failing_alone(settings, run, outcome)?
    };
    let before = all_at_start(settings, confirmed.as_ref().unwrap_or(run), outcome);

    let mut verdict = match &before {
        Ok(before) if outcome.problems.is_empty() => by_output(run, before, outcome),
        Ok(before) => by_problems(settings, run, before, outcome)?,
        Err(_) if outcome.problems.is_empty() => run.failure(outcome).into(),
        Err(_) => Verdict {
            findings: outcome.problems.iter().map(Problem::finding).collect(),
            ..Verdict::default()
        },
    };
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
    explain(settings, run, outcome, &mut verdict)?;
    Ok(verdict)
}

fn compares(run: &Run) -> bool {
    snapshots::has_start() && !run.job.holds_old_failures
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
    Ok(Some(alone).filter(|_| outcome.problems.iter().all(|problem| fails_in(&again, problem))))
}

fn fails_in(outcome: &Outcome, problem: &Problem) -> bool {
    outcome.problems.iter().any(|other| other.rule == problem.rule)
}

/// An old failure that ended the earlier run can have hidden the tests that fail now, so those are run by name.
fn all_at_start(settings: &Settings, run: &Run, now: &Outcome) -> Result<Outcome> {
    let mut before = at_start(settings, run, now)?;
    let unseen =
        now.problems.iter().filter(|problem| problem.kind == Kind::Test && !fails_in(&before, problem));
    let mut by_name = Run { failed_names: unseen.map(|test| test.rule.clone()).collect(), ..run.clone() };
    by_name.options.retain(|option| option != "without");
    by_name.failed_names.retain(|name| is_a_plain_name(name));
    if ended_early(run, &before)? && run.tool.has_option("only") && !by_name.failed_names.is_empty() {
        let named = at_start(settings, &by_name.with("only"), now)?;
        before.problems.extend(named.problems);
        before.text = named.text;
    }
    Ok(before)
}

/// Whether it can stand in a regex as it is.
pub fn is_a_plain_name(name: &str) -> bool {
    name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

fn ended_early(run: &Run, outcome: &Outcome) -> Result<bool> {
    // A build that fails runs no tests.
    let does_not_build = run.job.stage != Stage::Check
        && !outcome.names_a_test()
        && outcome.problems.iter().any(|problem| problem.kind == Kind::Other);
    Ok(outcome.has_failed() && (does_not_build || matches(run.tool.aborts.as_deref(), &outcome.text)?))
}

fn at_start(settings: &Settings, run: &Run, now: &Outcome) -> Result<Outcome> {
    let is_in_a_new_file = |problem: &Problem| {
        problem.path.as_ref().is_some_and(|path| snapshots::name_at_start(path) == Ok(None))
    };
    let is_surely_new = !now.problems.is_empty() && now.problems.iter().all(is_in_a_new_file);
    let Some(run) = run.as_at_start()?.filter(|_| compares(run) && !is_surely_new) else {
        return Ok(Outcome::default());
    };
    if let Some(known) = memory::outcome_at_start(settings, &run)? {
        return Ok(known);
    }
    let outcome = run.aside(settings, Moment::Start)?;
    if outcome.ending == Ending::TimedOut {
        return Err("the time ran out".into());
    }
    memory::keep_outcome(settings, &run, Moment::Start, &outcome)?;
    Ok(outcome)
}

fn by_output(run: &Run, before: &Outcome, now: &Outcome) -> Verdict {
    let title = run.title();
    match compare(&before.text, &now.text) {
        _ if !before.has_failed() => run.failure(now).into(),
        Comparison::Worse(lines) => {
            let lines = lines[..lines.len().min(NEW_LINES_SHOWN)].join("\n");
            Finding::error(
                run.tool.rule(),
                format!("{title} failed before this change too, but this is new:\n{lines}"),
            )
            .into()
        }
        Comparison::Same | Comparison::Unclear => {
            let message = format!(
                "{title} failed before this change too, and its output does not show whether anything else fails now.{}",
                output::tail(&now.text)
                    .lines()
                    .rev()
                    .take(5)
                    .fold(String::new(), |rest, line| format!("\n{line}{rest}"))
                    .trim_end()
            );
            Finding::skipped("old-or-new", message).into()
        }
    }
}

/// Pairs each problem with an old one where it can, by the surest signs first. Gives those left over, and the others.
fn new_and_old<'a>(before: &[Problem], now: &'a [Problem]) -> Result<(Vec<&'a Problem>, Vec<&'a Problem>)> {
    let mut unpaired = Vec::new();
    for problem in now {
        let earlier = problem.path.as_deref().map(snapshots::name_at_start).transpose()?;
        let lines = problem
            .path
            .as_deref()
            .filter(|_| !before.is_empty())
            .map(changes::lines)
            .transpose()?
            .unwrap_or_default();
        let is_changed = lines.iter().any(|range| problem.line.is_some_and(|line| range.contains(line)));
        let path = earlier.map(Option::unwrap_or_default);
        unpaired.push((
            is_changed,
            Problem { path, message: steady(&problem.message), ..problem.clone() },
            problem,
        ));
    }
    // Of two alike, the one on a changed line is the new one.
    unpaired.sort_by_key(|(is_changed, ..)| *is_changed);
    let mut earlier: Vec<_> =
        before.iter().map(|old| Problem { message: steady(&old.message), ..old.clone() }).collect();
    let signs: [fn(&Problem, &Problem) -> bool; 3] = [
        |old, new| old.path == new.path && (new.kind == Kind::Test || old.message == new.message),
        // A rename changes the message.
        |old, new| {
            old.path == new.path && old.line.is_some() && old.line == new.line && new.kind == Kind::Lint
        },
        // The path of a failed test can be that of a helper.
        |_, new| new.kind == Kind::Test && new.path.as_deref() != Some(""),
    ];
    let mut old = Vec::new();
    for is_alike in signs {
        unpaired.retain(|(_, new, problem)| {
            let partner = earlier.iter().position(|old| old.rule == new.rule && is_alike(old, new));
            old.extend(partner.map(|index| earlier.swap_remove(index)).map(|_| *problem));
            partner.is_none()
        });
    }
    let mut new: Vec<_> = unpaired.into_iter().map(|(.., problem)| problem).collect();
    new.sort_by_key(|problem| (problem.kind == Kind::Test, &problem.path, problem.line));
    Ok((new, old))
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
        findings.extend(tests.iter().map(|test| {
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
            Some(problem) if problem.kind == Kind::Test && !fails_in(again, problem) => {
                format!("The test `{}`", problem.rule)
            }
            None if again.ending == Ending::Passed => run.title(),
            _ => continue,
        };
        *finding =
            Finding::note("flaky", format!("{name} is flaky: it failed, and passed when it was run again."));
    }
}

/// Adds a hint where the output shows that it applies.
fn explain(settings: &Settings, run: &Run, outcome: &Outcome, verdict: &mut Verdict) -> Result<()> {
    let project = paths::project();
    let sandbox = |path: &str| {
        let message = format!(
            "{} could not write {path}: tenter's sandbox lets checks write only in the project and the temp folders.",
            run.title()
        );
        Finding::skipped("sandbox", message)
            .fix("The user can list its folder in tenter.toml, as `writable` under [plugins.checks].")
    };
    for finding in verdict.findings.iter_mut().filter(|finding| finding.level == Level::Error) {
        if let Some(path) = refused_path(&finding.message, &project) {
            *finding = sandbox(path);
        } else if matches(Some(&settings.patterns.missing_variable), &finding.message)? {
            finding.fix = Some(PASS_ENV_HINT.into());
        }
    }
    if verdict.holds() {
        return Ok(());
    }
    verdict.findings.extend(refused_path(&outcome.text, &project).map(sandbox));
    if matches(Some(&settings.patterns.missing_variable), &outcome.text)? {
        verdict.findings.push(
            Finding::note("variables", format!("{} speaks of a missing variable.", run.title()))
                .fix(PASS_ENV_HINT),
        );
    }
    Ok(())
}

const PASS_ENV_HINT: &str = "Checks get few environment variables. If this one is set in the terminal, the user can \
    list it in tenter.toml, as `pass-env` under [plugins.checks].";

/// For a verdict that `was_cut_short`.
pub fn rest_unchecked(settings: &Settings, run: &Run, outcome: &Outcome) -> Finding {
    let lacks_a_package = ["ModuleNotFoundError", "Cannot find module", "Cannot find package"]
        .iter()
        .any(|text| outcome.text.contains(text));
    let fix = lacks_a_package.then(|| {
        dependencies::advice(settings, &run.tool, &run.job.folder)
            .unwrap_or("Install the project's dependencies.".into())
    });
    let message =
        format!("A failure from before this change keeps {} from checking everything.", run.title());
    Finding { fix, ..Finding::skipped("old-failure", message) }
}
