//! Judges measured coverage against the preset and against what it was before the change.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tenter_sdk::state::{self, Scope};
use tenter_sdk::{Finding, Result, changes, event, snapshots};

use crate::coverage::{Coverage, Lines};
use crate::logic::NewLogic;
use crate::settings::{Preset, Settings};

const LAST_PASS: &str = "last-pass-1";

/// In percentage points. Timing and concurrency move a large project's total a little from run to run.
const RATCHET_SLACK: f64 = 0.1;

/// Percentages, where 0 asks for nothing.
pub struct Bar {
    pub total: f64,
    pub changed: f64,
    pub ratchet: bool,
    /// The config has asked for coverage, so failing to measure it is no pass.
    pub is_demanded: bool,
}

pub struct Measurement<'a> {
    /// Such as `go in services/api`.
    pub project: String,
    pub tool: String,
    pub files: &'a Coverage,
    /// False if only the touched files were measured, or only some tests ran.
    pub is_whole: bool,
    pub logic: &'a NewLogic,
}

#[derive(Serialize, Deserialize)]
struct LastPass {
    total: f64,
    /// Totals compare only while the tool and the excluded files are the same.
    tool: String,
    exclude: Vec<String>,
}

impl Bar {
    pub fn of(settings: &Settings) -> Self {
        let (total, changed) = match settings.preset {
            Preset::Adopt => (0.0, 80.0),
            Preset::Standard => (80.0, 80.0),
            Preset::Strict => (90.0, 90.0),
        };
        let own = &settings.coverage;
        let is_set = |bar: Option<f64>| bar.is_some_and(|bar| bar > 0.0);
        let is_demanded = settings.preset != Preset::Adopt || is_set(own.total) || is_set(own.changed);
        Self {
            total: own.total.unwrap_or(total),
            changed: own.changed.unwrap_or(changed),
            ratchet: own.ratchet,
            is_demanded,
        }
    }
}

impl LastPass {
    fn compares_with(&self, settings: &Settings, measurement: &Measurement) -> bool {
        settings.coverage.ratchet
            && self.tool == measurement.tool
            && self.exclude == settings.coverage.exclude
    }
}

/// The line for `tenter status`.
pub fn status() -> Result<String> {
    let settings = Settings::load()?;
    let Bar { total, changed, .. } = Bar::of(&settings);
    let preset = match settings.preset {
        Preset::Adopt => "adopt",
        Preset::Standard => "standard",
        Preset::Strict => "strict",
    };
    let total = if total > 0.0 { format!("{total}% in total, ") } else { String::new() };
    let line = format!("Coverage bar: {preset} ({total}{changed}% of changed lines)");
    let totals: Vec<_> = last_passes()?
        .iter()
        .map(|(project, pass)| format!("{}% for {project}", shown(pass.total)))
        .collect();
    Ok(if totals.is_empty() { line } else { format!("{line}; last total {}", totals.join(", ")) })
}

/// `at_start` measures the project as it was, which takes a run of its tests.
pub fn judge(
    settings: &Settings,
    measurement: &Measurement,
    lost_tests: bool,
    at_start: impl FnOnce() -> Result<Option<Coverage>>,
) -> Result<Vec<Finding>> {
    let (bar, project) = (Bar::of(settings), &measurement.project);
    let changed_lines = changed_lines(measurement.files, measurement.logic)?;
    let (changed, total) =
        (percentage(&changed_lines), percentage(measurement.files).filter(|_| measurement.is_whole));

    let mut findings = Vec::new();
    if let Some(changed) = changed.filter(|changed| *changed < bar.changed) {
        let message = format!(
            "Tests cover {}% of the changed lines ({project}); the bar is {}%.",
            shown(changed),
            bar.changed
        );
        findings.push(Finding::error("changed-coverage", message).fix("Add tests that run the lines below."));
    }
    if let Some(total) = total {
        let covers = format!("Tests cover {}% of all lines ({project})", shown(total));
        if total < bar.total {
            let message = format!("{covers}; the bar is {}%.", bar.total);
            findings
                .push(Finding::error("total-coverage", message).fix("Add tests that run the lines below."));
        } else if let Some(earlier) = fall(settings, measurement, total, lost_tests, at_start)? {
            let fix = "Add tests that run the lines below. If the drop is intended, the user can accept it with \
                `coverage.ratchet = false` under [settings.checks].";
            findings
                .push(Finding::error("coverage-fell", format!("{covers}, down from {earlier}.")).fix(fix));
        }
    }

    let touched: Vec<_> = measurement.logic.lines.keys().cloned().collect();
    if findings.iter().any(|finding| finding.rule != "changed-coverage") {
        findings.extend(gaps(measurement.files, &touched));
    } else if !findings.is_empty() {
        findings.extend(gaps(&changed_lines, &touched));
    } else if let Some(total) = total {
        record_pass(settings, measurement, total)?;
    }
    if event::session().is_none() {
        let changed = changed
            .map_or("no changed lines".to_owned(), |part| format!("{}% of changed lines", shown(part)));
        let total = total.map(|total| format!("{}% in total, ", shown(total))).unwrap_or_default();
        findings.insert(0, Finding::note("coverage", format!("Coverage ({project}): {total}{changed}.")));
    }
    Ok(findings)
}

/// What the total has fallen from, in words, if this change has made it fall.
fn fall(
    settings: &Settings,
    measurement: &Measurement,
    total: f64,
    lost_tests: bool,
    at_start: impl FnOnce() -> Result<Option<Coverage>>,
) -> Result<Option<String>> {
    let last =
        last_passes()?.remove(&measurement.project).filter(|last| last.compares_with(settings, measurement));
    let undercut = last.map(|last| last.total).filter(|last| total < last - RATCHET_SLACK);
    if !snapshots::has_start() {
        return Ok(undercut.map(|last| format!("{}% at the last pass", shown(last))));
    }
    // The last pass only says when to look: others may have added untested code since.
    if !settings.coverage.ratchet || (undercut.is_none() && !lost_tests) {
        return Ok(None);
    }
    let Some((before, earlier)) = at_start()?.and_then(|files| Some((percentage(&files)?, files))) else {
        return Ok(None);
    };
    // New lines have a bar of their own, and deleting covered code loses no test.
    let own = uncovered(&changed_lines(measurement.files, measurement.logic)?);
    let lost = uncovered(measurement.files).saturating_sub(own + uncovered(&earlier));
    let all: usize = measurement.files.values().map(Lines::len).sum();
    let fell = total < before && lost as f64 * 100.0 / all as f64 > RATCHET_SLACK;
    Ok(fell.then(|| format!("{}% before this change", shown(before))))
}

fn record_pass(settings: &Settings, measurement: &Measurement, total: f64) -> Result<()> {
    state::update(Scope::Project, LAST_PASS, |passes: &mut BTreeMap<String, LastPass>| {
        let (tool, exclude) = (measurement.tool.clone(), settings.coverage.exclude.clone());
        // Keeping the higher total stops the slack from adding up over many passes.
        let last = passes.get(&measurement.project).filter(|last| last.compares_with(settings, measurement));
        let total = last
            .map(|last| last.total)
            .filter(|last| (0.0..=RATCHET_SLACK).contains(&(last - total)))
            .unwrap_or(total);
        passes.insert(measurement.project.clone(), LastPass { total, tool, exclude });
    })
}

fn last_passes() -> Result<BTreeMap<String, LastPass>> {
    Ok(state::get(Scope::Project, LAST_PASS)?.unwrap_or_default())
}

/// Whether these tests, which need not be all, are enough for the new logic.
pub fn is_met_by(settings: &Settings, files: &Coverage, logic: &NewLogic) -> Result<bool> {
    let all_measured = logic.lines.iter().all(|(path, lines)| lines.is_empty() || files.contains_key(path));
    Ok(all_measured
        && percentage(&changed_lines(files, logic)?).is_none_or(|part| part >= Bar::of(settings).changed))
}

/// Less the uncovered ones that were only moved or renamed.
fn changed_lines(files: &Coverage, logic: &NewLogic) -> Result<Coverage> {
    let mut changed = Coverage::new();
    for (path, new) in &logic.lines {
        if let Some(mut lines) = files.get(path).cloned() {
            let ranges = changes::lines(path)?;
            lines.retain(|line, covered| {
                new.contains(line) || (*covered && ranges.iter().any(|range| range.contains(*line)))
            });
            changed.insert(path.clone(), lines);
        }
    }
    Ok(changed)
}

fn uncovered(files: &Coverage) -> usize {
    files.values().flat_map(Lines::values).filter(|covered| !**covered).count()
}

/// None when there are no lines to cover.
fn percentage(files: &Coverage) -> Option<f64> {
    let all: usize = files.values().map(Lines::len).sum();
    let covered = files.values().flat_map(Lines::values).filter(|covered| **covered).count();
    (all > 0).then(|| covered as f64 * 100.0 / all as f64)
}

/// Rounded down, so that a figure under the bar never reads as the bar.
fn shown(percentage: f64) -> f64 {
    (percentage * 10.0).floor() / 10.0
}

/// A finding for each file with uncovered lines: touched files first, then the largest gaps.
fn gaps(files: &Coverage, touched: &[String]) -> Vec<Finding> {
    let mut files: Vec<_> = files.iter().collect();
    files.sort_by_cached_key(|&(path, lines)| {
        (!touched.contains(path), Reverse(lines.values().filter(|covered| !**covered).count()))
    });
    let findings = files.into_iter().filter_map(|(path, lines)| {
        let runs = uncovered_runs(lines);
        let &(start, _) = runs.first()?;
        let names: Vec<_> = runs
            .iter()
            .map(|&(first, last)| if first == last { first.to_string() } else { format!("{first}-{last}") })
            .collect();
        Some(
            Finding::error("uncovered", format!("Lines that no test runs: {}", names.join(", ")))
                .file(path)
                .line(start),
        )
    });
    findings.collect()
}

/// The first and last line of each stretch of uncovered code.
fn uncovered_runs(lines: &Lines) -> Vec<(u32, u32)> {
    let mut runs: Vec<(u32, u32)> = Vec::new();
    for (&line, _) in lines.iter().filter(|(_, covered)| !**covered) {
        match runs.last_mut() {
            Some((_, last)) if *last + 1 == line => *last = line,
            _ => runs.push((line, line)),
        }
    }
    runs
}
