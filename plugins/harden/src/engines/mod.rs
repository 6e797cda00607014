//! Splits the change into packages, and gives each to its language's engine.

mod cargo_mutants;
mod edits;
pub mod go;
mod python;
mod stryker;

use std::collections::BTreeMap;

use tenter_sdk::terminal;

use crate::budget::Budget;
use crate::problem::{Problem, Step};
use crate::report::{Outcome, Report};
use crate::sources::{Language, Source};
use crate::tree::{self, Tree};

/// The changed files that one run of an engine takes.
struct Job<'a> {
    /// The Go module, Python project, npm package or Cargo workspace.
    root: &'a str,
    sources: &'a [&'a Source],
    tree: &'a Tree,
    budget: Budget,
}

pub fn run(sources: &[Source], tree: &Tree, budget: Budget, report: &mut Report) -> Step<()> {
    let mut packages: BTreeMap<(Language, String), Vec<&Source>> = BTreeMap::new();
    for source in sources.iter().filter(|source| source.is_mutable()) {
        match root(source, tree, budget) {
            Ok(Some(root)) => packages.entry((source.language, root)).or_default().push(source),
            Ok(None) => {
                let problem = Problem::from(
                    "It is in no package, so it has no tests to run. To leave it out, \
                    add it to `exclude` under [settings.harden].",
                );
                report.problems.push(problem.about(&source.path));
            }
            Err(problem) => report.problems.push(problem.about(&source.path)),
        }
    }

    // Each gets an equal share of the time that is left, so what small changes do not use goes to large ones.
    let mut packages: Vec<_> = packages.into_iter().collect();
    packages.sort_by_key(|(_, sources)| sources.iter().map(|source| source.lines().count()).sum::<usize>());
    for (index, ((language, root), sources)) in packages.iter().enumerate() {
        let subject = format!("{} in {}", language.name(), tree::shown(root));
        terminal::progress(&format!("Mutating {subject} (package {} of {})", index + 1, packages.len()));
        let job = Job { root, sources, tree, budget: budget.part(1, packages.len() - index) };
        let (scored, not_reached) = (report.scored(), report.count(Outcome::NotReached));
        let result = match language {
            Language::Go => go::run(&job, report),
            Language::Python => python::run(&job, report),
            Language::JavaScript => stryker::run(&job, report),
            Language::Rust => cargo_mutants::run(&job, report),
        };
        if let Err(problem) = result {
            report.problems.push(problem.about(&subject));
        } else if report.scored() == scored && report.count(Outcome::NotReached) > not_reached {
            report.problems.push(Problem::out_of_time().about(&subject));
        }
        tree.restore()?;
    }
    Ok(())
}

fn root(source: &Source, tree: &Tree, budget: Budget) -> Step<Option<String>> {
    let path = source.path.as_str();
    let folder = match source.language {
        Language::Go => go::module(path, tree),
        Language::Python => Some(python::project(path, tree)),
        Language::JavaScript => stryker::package(path, tree),
        Language::Rust => return cargo_mutants::workspace(path, tree, budget),
    };
    Ok(folder.map(String::from))
}
