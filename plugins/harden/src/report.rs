//! What a run found, and its verdict.

use serde::Serialize;

use crate::problem::Problem;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Killed,
    /// The tests did not end, which they would have noticed.
    TimedOut,
    Survived,
    /// It does not compile, so it says nothing about the tests.
    Unviable,
    NotReached,
}

#[derive(Debug)]
pub struct Mutant {
    pub file: String,
    pub line: u32,
    pub change: String,
    pub outcome: Outcome,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FuzzOutcome {
    Passed,
    Failed,
    NotReached,
}

#[derive(Debug, Serialize)]
pub struct FuzzRun {
    pub folder: String,
    pub target: String,
    pub outcome: FuzzOutcome,
    /// The fuzzer's own file goes with the copy, so the failing input is kept here.
    pub input: Option<String>,
    pub output: Option<String>,
}

#[derive(Debug, Default)]
pub struct Report {
    pub mutants: Vec<Mutant>,
    pub fuzz: Vec<FuzzRun>,
    pub problems: Vec<Problem>,
    pub notes: Vec<String>,
}

impl Report {
    pub fn with(&self, outcome: Outcome) -> impl Iterator<Item = &Mutant> {
        self.mutants.iter().filter(move |mutant| mutant.outcome == outcome)
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.with(outcome).count()
    }

    pub fn caught(&self) -> usize {
        self.count(Outcome::Killed) + self.count(Outcome::TimedOut)
    }

    pub fn scored(&self) -> usize {
        self.caught() + self.count(Outcome::Survived)
    }

    /// The percentage caught, rounded down. None if no mutant was scored.
    pub fn score(&self) -> Option<u32> {
        (self.caught() * 100).checked_div(self.scored()).and_then(|score| u32::try_from(score).ok())
    }

    pub fn fuzz_failed(&self) -> bool {
        self.fuzz.iter().any(|run| run.outcome == FuzzOutcome::Failed)
    }

    pub fn passes(&self, min_score: u32) -> bool {
        self.problems.is_empty() && !self.fuzz_failed() && self.score().is_none_or(|score| score >= min_score)
    }
}

/// One line that says what a mutant does.
pub fn describe(original: &str, replacement: &str) -> String {
    match replacement {
        "" => format!("delete `{}`", shorten(original)),
        _ => format!("replace `{}` with `{}`", shorten(original), shorten(replacement)),
    }
}

fn shorten(code: &str) -> String {
    let line = code.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::Outcome::{Killed, NotReached, Survived, TimedOut, Unviable};
    use super::*;

    #[test]
    fn the_score_counts_only_mutants_that_were_tested() {
        let mutant = |outcome| Mutant { file: "a.go".into(), line: 1, change: String::new(), outcome };
        let mutants = [Killed, TimedOut, Survived, Unviable, NotReached].map(mutant).into();
        let mut report = Report { mutants, ..Report::default() };
        assert_eq!((report.score(), report.passes(66), report.passes(67)), (Some(66), true, false));
        report.problems.push(Problem::out_of_time());
        assert!(!report.passes(0));
    }

    #[test]
    fn a_change_is_one_short_line() {
        assert_eq!(describe("{\n  go();\n}", "{}"), "replace `{ go(); }` with `{}`");
        assert_eq!(describe(&"é".repeat(61), ""), format!("delete `{}...`", "é".repeat(60)));
    }
}
