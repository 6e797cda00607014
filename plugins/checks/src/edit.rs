//! After an edit: format, fix, and report what is wrong with the edited lines.

use std::collections::BTreeSet;

use tenter_sdk::{Finding, Level, Result, changes, files};

use crate::cache::CleanResult;
use crate::output::Kind;
use crate::plan::Job;
use crate::running::{Ending, Outcome, Run, not_started};
use crate::settings::{Language, Settings, Stage};

struct Edit<'a> {
    settings: &'a Settings,
    paths: &'a [String],
    findings: Vec<Finding>,
    /// Folders whose code does not parse. Later steps would only say so again.
    broken: BTreeSet<String>,
    /// Whether a lint finding was left out because its line is untouched.
    excused_lint: bool,
}

pub fn run(settings: &Settings, language: &Language, jobs: &[Job]) -> Result<Vec<Finding>> {
    let paths = changes::paths()?;
    let cached = CleanResult::new(language, jobs, &paths);
    if cached.holds()? {
        return Ok(Vec::new());
    }
    let mut edit =
        Edit { settings, paths: &paths, findings: Vec::new(), broken: BTreeSet::new(), excused_lint: false };
    let original = edit.contents();

    // Formatting first lets one run of a slow linter both fix and report.
    edit.rewrite(jobs, Stage::Format)?;
    let formatted = edit.contents();
    let mut reports = edit.rewrite(jobs, Stage::Fix)?;
    let fixed = edit.contents();
    if fixed != formatted {
        edit.rewrite(jobs, Stage::Format)?;
        reports.retain(|(_, outcome)| outcome.problems.is_empty() || edit.contents() == fixed);
    }
    edit.check(jobs, &reports)?;

    if edit.findings.is_empty() && !edit.excused_lint {
        cached.record()?;
    }
    for ((path, before), after) in paths.iter().zip(original).zip(edit.contents()) {
        if before != after {
            let message =
                "The file was reformatted or fixed in place. Read it again before you next edit it.";
            edit.findings.insert(0, Finding::note("reformatted", message).file(path));
        }
    }
    Ok(edit.findings)
}

impl Edit<'_> {
    fn contents(&self) -> Vec<Option<Vec<u8>>> {
        self.paths.iter().map(|path| files::read(path).ok().flatten()).collect()
    }

    fn first_runs<'job>(&mut self, jobs: &'job [Job], stages: &[Stage]) -> Vec<Run<'job>> {
        let due = jobs.iter().filter(|job| stages.contains(&job.stage) && !self.broken.contains(&job.folder));
        let runs = due.map(|job| Run::first_installed(self.settings, job, 0));
        runs.filter_map(|run| run.map_err(|finding| self.findings.extend(finding)).ok()).collect()
    }

    /// Goes on to the job's next tool while one lacks a part.
    fn settle<'job>(
        &mut self,
        mut run: Run<'job>,
        mut outcome: Result<Outcome>,
        start: fn(&Run<'job>, &Settings) -> Result<Outcome>,
    ) -> Option<(Run<'job>, Outcome)> {
        while outcome.as_ref().is_ok_and(|outcome| outcome.ending == Ending::Lacking) {
            run = run.next(self.settings).map_err(|finding| self.findings.extend(finding)).ok()?;
            outcome = start(&run, self.settings);
        }
        let outcome = outcome.map_err(|error| self.findings.push(not_started(&run.tool, &error.to_string())));
        Some((run, outcome.ok()?))
    }

    /// Gives the runs that stand for a linter's.
    fn rewrite<'job>(&mut self, jobs: &'job [Job], stage: Stage) -> Result<Vec<(Run<'job>, Outcome)>> {
        let mut reports = Vec::new();
        for run in self.first_runs(jobs, &[stage]) {
            let outcome = run.fixing(self.settings);
            let Some((run, outcome)) = self.settle(run, outcome, Run::fixing) else { continue };
            if run.tool.stands_for.is_some()
                && (outcome.ending == Ending::Passed || !outcome.problems.is_empty())
            {
                reports.push((run, outcome));
            } else if outcome.ending != Ending::Passed {
                self.report(&run, &outcome)?;
                self.broken.extend(outcome.has_failed().then(|| run.job.folder.clone()));
            } else if let Some(path) =
                run.files.first().filter(|_| run.tool.filter && !outcome.stdout.is_empty())
                && files::read(path)?.is_some_and(|content| content != outcome.stdout)
                && let Err(error) = files::write(path, &outcome.stdout)
            {
                self.findings.push(Finding::skipped("not-formatted", error));
            }
        }
        Ok(reports)
    }

    fn check(&mut self, jobs: &[Job], reports: &[(Run, Outcome)]) -> Result<()> {
        let mut runs = Vec::new();
        for run in self.first_runs(jobs, &[Stage::Build, Stage::Check, Stage::Test]) {
            let stands_in = |fixer: &Run| {
                fixer.tool.stands_for.as_ref() == Some(&run.tool.name) && fixer.files == run.files
            };
            match reports.iter().find(|(fixer, _)| stands_in(fixer)) {
                Some((_, outcome)) => self.report(&run, outcome)?,
                None => runs.push(run.with("edit")),
            }
        }
        let outcomes = Run::side_by_side(self.settings, &runs.iter().collect::<Vec<_>>())?;
        for (run, outcome) in runs.into_iter().zip(outcomes) {
            if let Some((run, outcome)) = self.settle(run, outcome, Run::now) {
                self.report(&run, &outcome)?;
            }
        }
        Ok(())
    }

    fn report(&mut self, run: &Run, outcome: &Outcome) -> Result<()> {
        if outcome.ending == Ending::TimedOut || (outcome.has_failed() && outcome.problems.is_empty()) {
            let mut failure = run.failure(outcome);
            if outcome.text.contains("No space left on device") || outcome.text.contains("ENOSPC") {
                failure = Finding::skipped(
                    "disk-full",
                    format!("{} failed, as the disk is full. The file is as you wrote it.", run.title()),
                );
            }
            self.findings.push(failure);
        }
        for problem in &outcome.problems {
            if problem.kind != Kind::Lint {
                self.findings.push(problem.finding());
            } else if self.is_in_touched_code(problem.path.as_ref(), problem.line)? {
                // A linter that the project has not adopted only gives advice.
                let level =
                    if run.tool.is_unadopted && run.tool.fallback { Level::Note } else { Level::Error };
                self.findings.push(Finding { level, ..problem.finding() });
            }
        }
        Ok(())
    }

    fn is_in_touched_code(&mut self, path: Option<&String>, line: Option<u32>) -> Result<bool> {
        let Some(path) = path else { return Ok(true) };
        if !self.paths.contains(path) || !self.settings.lints_changed_lines_only() {
            return Ok(self.paths.contains(path));
        }
        let touched = changes::lines(path)?.iter().any(|range| range.contains(line.unwrap_or(1)));
        self.excused_lint |= !touched;
        Ok(touched)
    }
}
