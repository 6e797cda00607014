//! Judges measured coverage against the preset and against the last pass.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tenter_sdk::state::{self, Scope};
use tenter_sdk::{Finding, Result, changes, event};

use crate::coverage::{Lines, Measurement};
use crate::settings::{Preset, Settings};

const LAST_PASS: &str = "last-pass-1";

/// In percentage points. Timing and concurrency move a large project's total a little from run to run.
const RATCHET_SLACK: f64 = 0.1;

/// Percentages, where 0 asks for nothing.
pub struct Bar {
    total: f64,
    changed: f64,
    ratchet: bool,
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
        Self {
            total: own.total.unwrap_or(total),
            changed: own.changed.unwrap_or(changed),
            ratchet: own.ratchet,
        }
    }

    pub fn is_set(&self) -> bool {
        self.total > 0.0 || self.changed > 0.0 || self.ratchet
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

pub fn judge(settings: &Settings, measurement: &Measurement) -> Result<Vec<Finding>> {
    let Some(total) = percentage(&measurement.files) else { return Ok(Vec::new()) };
    let (bar, project) = (Bar::of(settings), &measurement.project);
    let changed_lines = changed_lines(measurement)?;
    let changed = percentage(&changed_lines);

    let mut findings = Vec::new();
    if let Some(changed) = changed.filter(|changed| *changed < bar.changed) {
        let message = format!(
            "Tests cover {}% of the changed lines ({project}); the bar is {}%.",
            shown(changed),
            bar.changed
        );
        findings.push(Finding::error("changed-coverage", message).fix("Add tests that run the lines below."));
    }
    let covers = format!("Tests cover {}% of all lines ({project})", shown(total));
    if total < bar.total {
        let message = format!("{covers}; the bar is {}%.", bar.total);
        findings.push(Finding::error("total-coverage", message).fix("Add tests that run the lines below."));
    } else if let Some(last) = last_passes()?.get(project)
        && last.compares_with(settings, measurement)
        && total < last.total - RATCHET_SLACK
    {
        let message = format!("{covers}, down from {}% at the last pass.", shown(last.total));
        let fix = "Add tests that run the lines below. If the drop is intended, the user can accept it by \
            passing once with `coverage.ratchet = false` under [settings.checks].";
        findings.push(Finding::error("coverage-fell", message).fix(fix));
    }

    if findings.iter().any(|finding| finding.rule != "changed-coverage") {
        findings.extend(gaps(&measurement.files, &measurement.touched));
    } else if !findings.is_empty() {
        findings.extend(gaps(&changed_lines, &measurement.touched));
    }
    if event::session().is_none() {
        let changed = changed
            .map_or("no changed lines".to_owned(), |part| format!("{}% of changed lines", shown(part)));
        let message = format!("Coverage ({project}): {}% in total, {changed}.", shown(total));
        findings.insert(0, Finding::note("coverage", message));
    }
    Ok(findings)
}

pub fn record_pass(settings: &Settings, measurements: &[Measurement]) -> Result<()> {
    for measurement in measurements {
        let Some(measured) = percentage(&measurement.files) else { continue };
        state::update(Scope::Project, LAST_PASS, |passes: &mut BTreeMap<String, LastPass>| {
            // Keeping the higher total stops the slack from adding up over many passes.
            let last =
                passes.get(&measurement.project).filter(|last| last.compares_with(settings, measurement));
            let total = last.map_or(measured, |last| last.total.max(measured));
            let (tool, exclude) = (measurement.tool.clone(), settings.coverage.exclude.clone());
            passes.insert(measurement.project.clone(), LastPass { total, tool, exclude });
        })?;
    }
    Ok(())
}

fn last_passes() -> Result<BTreeMap<String, LastPass>> {
    Ok(state::get(Scope::Project, LAST_PASS)?.unwrap_or_default())
}

fn changed_lines(measurement: &Measurement) -> Result<BTreeMap<String, Lines>> {
    let mut changed = BTreeMap::new();
    for path in &measurement.touched {
        if let Some(mut lines) = measurement.files.get(path).cloned() {
            let ranges = changes::lines(path)?;
            lines.retain(|line, _| ranges.iter().any(|range| range.contains(*line)));
            changed.insert(path.clone(), lines);
        }
    }
    Ok(changed)
}

/// None when there are no lines to cover.
fn percentage(files: &BTreeMap<String, Lines>) -> Option<f64> {
    let all: usize = files.values().map(Lines::len).sum();
    let covered = files.values().flat_map(Lines::values).filter(|covered| **covered).count();
    (all > 0).then(|| covered as f64 * 100.0 / all as f64)
}

/// Rounded down, so that a figure under the bar never reads as the bar.
fn shown(percentage: f64) -> f64 {
    (percentage * 10.0).floor() / 10.0
}

/// A finding for each file with uncovered lines: touched files first, then the largest gaps.
fn gaps(files: &BTreeMap<String, Lines>, touched: &[String]) -> Vec<Finding> {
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
