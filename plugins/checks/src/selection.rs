//! Guesses which test files a change affects, so that those can run first. A wrong guess only costs time.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

use tenter_sdk::{Result, changes, snapshots};

use crate::folders::{contains, parent, stem, text_of};
use crate::plan::Job;
use crate::settings::regex;

const MOST_BY_MENTION: usize = 4;
/// Of test files that are read in search of a name.
const MOST_READ: usize = 2000;
const DEFINITION: &str =
    r"^\s*(?:export |default |async |pub )*(?:def|class|function\*?|func(?: \(.*?\))?|const) +(\w{4,})";

pub fn test_files<'a>(job: &Job<'a>) -> Result<Vec<&'a String>> {
    let Some((language, tests)) =
        job.language.zip(job.language.map(|language| language.test_file_pattern()).transpose()?.flatten())
    else {
        return Ok(Vec::new());
    };
    Ok(language
        .sources()?
        .iter()
        .filter(|path| contains(&job.folder, path) && tests.is_match(path))
        .collect())
}

/// Empty if nothing stands out, or if half of the suite does.
pub fn affected(job: &Job) -> Result<Vec<String>> {
    let all = test_files(job)?;
    let by_folder = job.language.is_some_and(|language| language.tests_by_folder);
    let (touched, code): (Vec<_>, Vec<_>) = job.files.iter().partition(|path| all.contains(path));
    let mut chosen: BTreeSet<&String> = touched.into_iter().collect();
    let mut unmatched = Vec::new();
    for path in code {
        let is_its_test = |test: &&&String| {
            if by_folder {
                parent(test) == parent(path)
            } else {
                subject(test) == stem(path).trim_matches('_')
            }
        };
        let count = chosen.len();
        let named: Vec<_> = all.iter().filter(is_its_test).copied().collect();
        chosen.extend(&named);
        unmatched.extend((named.is_empty() && chosen.len() == count && !by_folder).then_some(path));
    }
    chosen.extend(mentioning(&all, &unmatched)?);
    if by_folder {
        let folders: BTreeSet<_> = chosen.iter().map(|path| parent(path)).collect();
        chosen = all.iter().filter(|test| folders.contains(parent(test))).copied().collect();
    }
    Ok(if chosen.len() * 2 > all.len() { Vec::new() } else { chosen.into_iter().cloned().collect() })
}

/// What a test file is named after.
fn subject(test: &str) -> &str {
    stem(test).trim_start_matches("test_").trim_end_matches("_test").trim_matches('_')
}

/// The test files that most often name the definitions around the changed lines, or those that are gone.
fn mentioning<'a>(tests: &[&'a String], sources: &[&String]) -> Result<Vec<&'a String>> {
    let (definition, mut names) = (regex(DEFINITION)?, BTreeSet::new());
    let name_in = |line: &str| Some(definition.captures(line)?.get(1)?.as_str().to_owned());
    for path in sources {
        let text = text_of(path);
        let lines: Vec<_> = text.lines().collect();
        let before = snapshots::text_at_start(path).ok().flatten().unwrap_or_default();
        let kept: HashSet<_> = lines.iter().collect();
        names.extend(before.lines().filter(|line| !kept.contains(line)).filter_map(name_in));
        for range in changes::lines(path)? {
            // Each line above that is indented less opens something that holds the change.
            let mut indent = usize::MAX;
            for line in lines.iter().take(range.first as usize).rev().filter(|line| !line.trim().is_empty()) {
                let own = line.len() - line.trim_start().len();
                if own < indent && !line.trim_start().starts_with([')', '}', ']']) {
                    indent = own;
                    names.extend(name_in(line));
                }
            }
        }
    }
    names.retain(|name| !name.starts_with("__"));
    let score = |test: &&'a String| {
        let text = text_of(test);
        (Reverse(names.iter().map(|name| text.matches(name.as_str()).count()).sum::<usize>()), *test)
    };
    let mut scored: Vec<_> =
        tests.iter().take(if names.is_empty() { 0 } else { MOST_READ }).map(score).collect();
    scored.sort();
    let most = MOST_BY_MENTION.min(tests.len() / 4);
    Ok(scored
        .into_iter()
        .take_while(|(Reverse(count), _)| *count > 0)
        .take(most)
        .map(|(_, test)| test)
        .collect())
}
