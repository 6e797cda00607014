//! Runs the jobs at the end of a turn, those first that can give the agent its answer soonest.

use tenter_sdk::{Finding, Level, Result};

use crate::plan::Job;
use crate::running::{Ending, Outcome, Run, not_started};
use crate::settings::{Settings, Stage};
use crate::suite::Suite;
use crate::{blame, hints, memory};

/// A job that has to run.
struct Due<'a> {
    run: Run<'a>,
    suite: Option<Suite<'a>>,
}

fn holds(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.level == Level::Error)
}

pub fn run(settings: &Settings, jobs: &[Job]) -> Result<Vec<Finding>> {
    memory::note_any_run_by_hand();
    let mut findings = Vec::new();
    let (builds, others): (Vec<_>, Vec<_>) = jobs.iter().partition(|job| job.stage == Stage::Build);
    for round in builds.chunks(1).chain([others.as_slice()]) {
        // After a failure to build, the other steps would only say so again.
        if !holds(&findings) {
            findings.extend(run_round(settings, round)?);
        }
    }
    Ok(findings)
}

fn run_round(settings: &Settings, jobs: &[&Job]) -> Result<Vec<Finding>> {
    let (mut findings, mut due, mut tests_fail) = (Vec::new(), Vec::new(), false);
    for job in jobs {
        match memory::verdict(settings, job)? {
            Some(known) => {
                tests_fail |= job.stage == Stage::Test && holds(&known);
                findings.extend(known);
            }
            None => match Run::first_installed(settings, job, 0) {
                Ok(run) => due.push(Due {
                    suite: (job.stage == Stage::Test)
                        .then(|| Suite::new(settings, run.clone()))
                        .transpose()?,
                    run,
                }),
                Err(finding) => findings.extend(finding),
            },
        }
    }
    for Due { run, suite } in due.iter_mut().filter(|_| !tests_fail) {
        if let Some(failures) = suite.as_mut().map(Suite::run_affected).transpose()?.flatten() {
            memory::keep_verdict(settings, run.job, &failures)?;
            return Ok([findings, failures].concat());
        }
    }
    if tests_fail {
        return Ok(findings);
    }

    let main_runs =
        due.iter().map(|due| due.suite.as_ref().map_or_else(|| Ok(due.run.clone()), Suite::main_run));
    let main_runs = main_runs.collect::<Result<Vec<_>>>()?;
    let outcomes = Run::side_by_side(settings, &main_runs.iter().collect::<Vec<_>>())?;
    let mut verdicts = Vec::new();
    for ((due, run), outcome) in due.into_iter().zip(main_runs).zip(outcomes) {
        let job = due.run.job;
        match outcome {
            Ok(outcome) => verdicts.push((job, conclude(settings, due, run, outcome)?)),
            Err(error) => findings.push(not_started(&run.tool, &error.to_string())),
        }
    }
    // Only now, as one job's run can change what is installed or built for another.
    for (job, verdict) in verdicts {
        memory::keep_verdict(settings, job, &verdict)?;
        findings.extend(verdict);
    }
    Ok(findings)
}

fn conclude<'a>(
    settings: &'a Settings,
    due: Due<'a>,
    run: Run<'a>,
    outcome: Outcome,
) -> Result<Vec<Finding>> {
    if outcome.ending == Ending::Lacking {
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
