//! How a run went, or would have gone, before the change.

use tenter_sdk::snapshots::{self, Moment};
use tenter_sdk::{Result, paths};

use crate::output::{Kind, Problem};
use crate::running::{Ending, Outcome, Run};
use crate::settings::{Settings, Stage, matches};
use crate::{dependencies, memory};

fn compares(run: &Run) -> bool {
    snapshots::has_start() && !run.job.holds_old_failures
}

pub fn is_known_to_fail(settings: &Settings, run: &Run) -> Result<bool> {
    let Some(run) = run.as_at_start()?.filter(|_| compares(run)) else { return Ok(false) };
    Ok(memory::outcome_at_start(settings, &run)?.is_some_and(|known| known.has_failed()))
}

/// An old failure that ended the earlier run can have hidden the tests that fail now, so those are run by name.
pub fn outcome(settings: &Settings, run: &Run, now: &Outcome) -> Result<Outcome> {
    let mut before = at_start(settings, run, now)?;
    let unseen =
        now.problems.iter().filter(|problem| problem.kind == Kind::Test && !before.has_failure_of(problem));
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

/// Whether a run that lacks a program or a module lacked none before the change.
pub fn lacked_nothing(settings: &Settings, run: &Run, now: &Outcome) -> Result<bool> {
    let can_tell = compares(run) && run.as_at_start()?.is_some();
    Ok(can_tell && at_start(settings, run, now).is_ok_and(|before| before.ending != Ending::Lacking))
}

/// Whether it can stand in a regex as it is.
pub fn is_a_plain_name(name: &str) -> bool {
    name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

pub fn ended_early(run: &Run, outcome: &Outcome) -> Result<bool> {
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
    // What is built now was built from the change. If this fails, so does the run.
    for build in run.job.builds.iter().filter_map(|job| Run::first_installed(settings, job, 0).ok()) {
        build.aside(settings, Moment::Start)?;
    }
    let outcome = run.aside(settings, Moment::Start)?;
    if outcome.has_failed()
        && outcome.root != paths::project()
        && dependencies::may_lead_back(settings, &run.tool, &run.job.folder)
    {
        return Err(
            "a copy of the project may import the present code through an environment outside it".into()
        );
    }
    if outcome.ending == Ending::TimedOut {
        return Err("the time ran out".into());
    }
    memory::keep_outcome(settings, &run, Moment::Start, &outcome)?;
    Ok(outcome)
}
