//! The report, for people and for programs.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::options::Options;
use crate::report::{FuzzOutcome, FuzzRun, Mutant, Outcome, Report};

pub fn json(report: &Report, options: &Options) -> String {
    let survivor =
        |mutant: &Mutant| json!({ "file": mutant.file, "line": mutant.line, "change": mutant.change });
    let place = |mutant: &Mutant| json!({ "file": mutant.file, "line": mutant.line });
    let survivors: Vec<Value> = report.with(Outcome::Survived).map(survivor).collect();
    let not_reached: Vec<Value> = report.with(Outcome::NotReached).map(place).collect();
    let whole = json!({
        "format": 1,
        "passed": report.passes(options.min_score),
        "score": report.score(),
        "min_score": options.min_score,
        "budget": options.budget,
        "counts": {
            "killed": report.count(Outcome::Killed),
            "timed_out": report.count(Outcome::TimedOut),
            "survived": survivors.len(),
            "unviable": report.count(Outcome::Unviable),
            "not_reached": not_reached.len(),
        },
        "survivors": survivors,
        "not_reached": not_reached,
        "fuzz": report.fuzz,
        "problems": report.problems,
        "notes": report.notes,
    });
    format!("{whole:#}\n")
}

pub fn text(report: &Report, options: &Options) -> String {
    let survivor = |mutant: &Mutant| format!("{}:{}: {}", mutant.file, mutant.line, mutant.change);
    let survivors: Vec<String> = report.with(Outcome::Survived).map(survivor).collect();
    let fuzz: Vec<String> = report.fuzz.iter().filter_map(fuzz_result).collect();
    let mut parts = Vec::new();
    for (heading, lines) in [
        ("Survived, so no test notices these changes:".to_owned(), survivors),
        ("Fuzzed:".to_owned(), fuzz),
        (format!("Not reached within the budget of {} s:", options.budget), not_reached(report)),
    ] {
        if !lines.is_empty() {
            parts.push(format!("{heading}\n{}", indent(&lines.join("\n"))));
        }
    }
    for problem in &report.problems {
        let subject = problem.subject.as_ref().map(|subject| format!("{subject}: ")).unwrap_or_default();
        let output = problem.output.as_deref().map(indent).unwrap_or_default();
        parts.push(format!("{subject}{}\n{output}", problem.message).trim_end().to_owned());
    }
    parts.extend(report.notes.iter().cloned());
    parts.push(verdict(report, options.min_score));
    parts.join("\n\n") + "\n"
}

fn indent(text: &str) -> String {
    text.lines().map(|line| format!("  {line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

fn fuzz_result(run: &FuzzRun) -> Option<String> {
    let name = format!("{} in {}", run.target, run.folder);
    match run.outcome {
        FuzzOutcome::Passed => Some(format!("{name}: no failure")),
        FuzzOutcome::Failed => {
            let output = indent(run.output.as_deref().unwrap_or_default());
            let input = run.input.as_deref().map(|input| indent(&format!("Input:\n{}", indent(input))));
            Some(format!("{name}: FAILED\n{output}\n{}", input.unwrap_or_default()).trim_end().to_owned())
        }
        FuzzOutcome::NotReached => None,
    }
}

fn not_reached(report: &Report) -> Vec<String> {
    let mut files: BTreeMap<&str, BTreeSet<u32>> = BTreeMap::new();
    for mutant in report.with(Outcome::NotReached) {
        files.entry(mutant.file.as_str()).or_default().insert(mutant.line);
    }
    let mutants = files.iter().map(|(file, lines)| {
        format!("{file}:{}", lines.iter().map(u32::to_string).collect::<Vec<_>>().join(","))
    });
    let targets = report.fuzz.iter().filter(|run| run.outcome == FuzzOutcome::NotReached);
    mutants.chain(targets.map(|run| format!("fuzz target {} in {}", run.target, run.folder))).collect()
}

fn verdict(report: &Report, min_score: u32) -> String {
    let mut facts = vec![match report.score() {
        Some(score) => {
            format!(
                "score {score} (minimum {min_score}), {} of {} mutants caught",
                report.caught(),
                report.scored()
            )
        }
        None => "no mutant was scored".to_owned(),
    }];
    for (outcome, label) in [
        (Outcome::TimedOut, "of them by a timeout"),
        (Outcome::Unviable, "more did not compile"),
        (Outcome::NotReached, "not reached"),
    ] {
        let count = report.count(outcome);
        facts.extend((count > 0).then(|| format!("{count} {label}")));
    }
    facts.extend(report.fuzz_failed().then(|| "a fuzz target failed".to_owned()));
    facts.extend((!report.problems.is_empty()).then(|| "part of the change could not be judged".to_owned()));
    format!("{}: {}.", if report.passes(min_score) { "Passed" } else { "Failed" }, facts.join(", "))
}
