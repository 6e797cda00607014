//! The changed files, by language.

use std::collections::BTreeSet;

use tenter_sdk::changes::{self, LineRange};
use tenter_sdk::{files, paths};

use crate::problem::Step;
use crate::tree;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Go,
    Python,
    JavaScript,
    Rust,
}

pub struct Source {
    pub path: String,
    pub language: Language,
    pub ranges: Vec<LineRange>,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "go" => Some(Self::Go),
            "py" => Some(Self::Python),
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Some(Self::JavaScript),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Go => "Go",
            Self::Python => "Python",
            Self::JavaScript => "JavaScript and TypeScript",
            Self::Rust => "Rust",
        }
    }

    /// Whether the file is a test, or other code that tests are not expected to cover.
    fn is_support(self, path: &str) -> bool {
        let (folder, name) = tree::split(path);
        let under = |names: &[&str]| folder.split('/').any(|part| names.contains(&part));
        match self {
            Self::Go => name.ends_with("_test.go") || under(&["testdata", "vendor"]),
            Self::Python => {
                is_python_test(name)
                    || ["conftest.py", "setup.py", "noxfile.py", "tests.py"].contains(&name)
                    || under(&["test", "tests"])
            }
            Self::JavaScript => {
                let marks = [".test.", ".spec.", ".d.", ".config.", ".conf.", ".stories."];
                name.starts_with('.')
                    || marks.iter().any(|mark| name.contains(mark))
                    || under(&["test", "tests", "__tests__", "__mocks__"])
            }
            Self::Rust => {
                let mut outside_src = path.split('/').take_while(|part| *part != "src");
                outside_src.any(|part| ["tests", "benches", "examples", "fuzz", "build.rs"].contains(&part))
            }
        }
    }
}

pub fn is_python_test(name: &str) -> bool {
    name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py"))
}

impl Source {
    pub fn is_mutable(&self) -> bool {
        !self.ranges.is_empty() && !self.language.is_support(&self.path)
    }

    pub fn lines(&self) -> impl Iterator<Item = u32> {
        self.ranges.iter().flat_map(|range| range.first..=range.last)
    }
}

pub fn changed(exclude: &[String]) -> Step<Vec<Source>> {
    let mut excluded = BTreeSet::new();
    for glob in exclude {
        excluded.extend(files::find(glob)?);
    }
    let project = paths::project();
    let mut sources = Vec::new();
    for path in changes::paths()? {
        // A link has no lines of its own.
        if let Some(language) = Language::of(&path)
            && !excluded.contains(&path)
            && !tree::is_installed_or_cached(&path)
            && paths::resolve(&path, Some(project.as_str())).relative == path
        {
            sources.push(Source { ranges: changes::lines(&path)?, path, language });
        }
    }
    Ok(sources)
}

#[cfg(test)]
mod tests {
    use super::Language;

    #[test]
    fn tests_and_tooling_are_not_mutated() {
        let is_support = |path: &str| Language::of(path).unwrap().is_support(path);
        for path in "a_test.go a/testdata/b.go test_a.py tests/a.py a.test.ts a.d.ts vite.config.js build.rs a/fuzz/src/b.rs"
            .split(' ')
        {
            assert!(is_support(path), "{path}");
        }
        for path in "latest.go contest.py attests/a.py src/config.ts src/build.rs src/fuzz/a.rs".split(' ') {
            assert!(!is_support(path), "{path}");
        }
    }
}
