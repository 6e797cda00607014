//! Runs the jobs at the end of a turn, those first that can give the agent its answer soonest.

use tenter_sdk::{Finding, Level, Result};

use crate::plan::Job;
use crate::running::{Ending, Outcome, Run, not_started};
use crate::settings::{Settings, Stage};
use crate::suite::Suite;
use crate::{blame, hints, memory, output, start};

/// A job that has to run.
struct Due<'a> {
    run: Run<'a>,
    suite: Option<Suite<'a>>,
}

type Verdicts<'a> = Vec<(&'a Job<'a>, Vec<Finding>)>;

fn holds(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.level == Level::Error)
}

pub fn run(settings: &Settings, jobs: &[Job]) -> Result<Vec<Finding>> {
    memory::note_any_run_by_hand();
    let mut verdicts: Verdicts = Vec::new();
    let (later, first): (Vec<_>, Vec<_>) = jobs.iter().partition(|job| job.after.is_some());
    let (builds, others): (Vec<_>, Vec<_>) = first.into_iter().partition(|job| job.stage == Stage::Build);
    for round in builds.chunks(1).chain([others.as_slice()]) {
        // After a failure to build, the other steps would only say so again.
        if !verdicts.iter().any(|(_, findings)| holds(findings)) {
            verdicts.extend(run_round(settings, round)?);
        }
    }
    let is_hidden = |later: &&Job| {
        let mut whole = verdicts.iter().filter(|(job, _)| later.after.as_ref() == Some(&job.step));
        whole.any(|(_, findings)| findings.iter().any(|finding| finding.rule.starts_with("old-")))
    };
    let hidden: Vec<_> = later.into_iter().filter(is_hidden).collect();
    verdicts.extend(run_round(settings, &hidden)?);
    Ok(verdicts.into_iter().flat_map(|(_, findings)| findings).collect())
}

fn run_round<'a>(settings: &'a Settings, jobs: &[&'a Job<'a>]) -> Result<Verdicts<'a>> {
    let (mut verdicts, mut due, mut tests_fail) = (Vec::new(), Vec::new(), false);
    for &job in jobs {
        match memory::verdict(settings, job)? {
            Some(known) => {
                tests_fail |= job.stage == Stage::Test && holds(&known);
                verdicts.push((job, known));
            }
            None => match Run::first_installed(settings, job, 0) {
                Ok(run) => due.push(Due {
                    suite: (job.stage == Stage::Test)
                        .then(|| Suite::new(settings, run.clone()))
                        .transpose()?,
                    run,
                }),
                Err(finding) => verdicts.push((job, Vec::from_iter(finding))),
            },
        }
    }
    if tests_fail {
        return Ok(verdicts);
    }
    for Due { run, suite } in &mut due {
        if let Some(failures) = suite.as_mut().map(Suite::run_affected).transpose()?.flatten() {
            memory::keep_verdict(settings, run.job, &failures)?;
            verdicts.push((run.job, failures));
            return Ok(verdicts);
        }
    }

    let main_runs =
        due.iter().map(|due| due.suite.as_ref().map_or_else(|| Ok(due.run.clone()), Suite::main_run));
    let main_runs = main_runs.collect::<Result<Vec<_>>>()?;
    let outcomes = Run::side_by_side(settings, &main_runs.iter().collect::<Vec<_>>())?;
    let mut fresh = Vec::new();
    for ((due, run), outcome) in due.into_iter().zip(main_runs).zip(outcomes) {
        let job = due.run.job;
        match outcome {
            Ok(outcome) => fresh.push((job, conclude(settings, due, run, outcome)?)),
            Err(error) => verdicts.push((job, vec![not_started(&run.tool, &error.to_string())])),
        }
    }
    // Only now, as one job's run can change what is installed or built for another.
    for (job, findings) in fresh {
        memory::keep_verdict(settings, job, &findings)?;
        verdicts.push((job, findings));
    }
    Ok(verdicts)
}

fn conclude<'a>(
    settings: &'a Settings,
    due: Due<'a>,
    run: Run<'a>,
    outcome: Outcome,
) -> Result<Vec<Finding>> {
    if outcome.ending == Ending::Lacking {
        if due.run.tool.is_recorded() && start::lacked_nothing(settings, &due.run, &outcome)? {
            let message = "lacks a program or a module since this change.";
            let message = format!("{} {message}{}", run.title(), output::tail(&outcome.text));
            return Ok(vec![Finding::error(run.tool.rule(), message)]);
        }
        let next = match due.run.next(settings) {
            Ok(next) => next,
            Err(finding) => {
                return Ok(Vec::from_iter(finding.map(|finding| with_cause(finding, &due.run, &outcome))));
            }
        };
        let suite = due.suite.map(|_| Suite::new(settings, next.clone())).transpose()?;
        let run = suite.as_ref().map_or_else(|| Ok(next.clone()), Suite::main_run)?;
        let outcome = run.now(settings)?;
        return conclude(settings, Due { run: next, suite }, run, outcome);
    }
    if let Some(suite) = due.suite {
        return suite.conclude(run, outcome);
    }
    if outcome.ending == Ending::Passed && !run.tool.works_on_files() {
        memory::keep_pass(settings, run.job)?;
    }
    let mut verdict = blame::judge(settings, &run, &outcome)?;
    let unchecked = verdict.was_cut_short && run.job.stage == Stage::Build;
    verdict.findings.extend(unchecked.then(|| hints::rest_unchecked(settings, &run, &outcome)));
    Ok(verdict.findings)
}

/// A recorded command can lack any of the programs that it starts, so its own words say which.
fn with_cause(mut finding: Finding, run: &Run, outcome: &Outcome) -> Finding {
    let pattern = run.tool.missing.as_deref().and_then(|pattern| crate::settings::regex(pattern).ok());
    let line = pattern.and_then(|pattern| outcome.text.lines().find(|line| pattern.is_match(line)));
    if let Some(line) = line.filter(|_| run.tool.is_recorded()) {
        finding.message = format!(
            "{} lacks something that it needs: {}",
            run.title(),
            line.chars().take(200).collect::<String>()
        );
    }
    finding
}
