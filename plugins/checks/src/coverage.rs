//! Reads coverage reports into one shape: for each line of code, whether a test ran it.

use std::collections::BTreeMap;

use tenter_sdk::Result;

use crate::folders::{self, join};
use crate::settings::{Language, regex};
use crate::tools::{CoverageFormat, Unloaded};

pub type Lines = BTreeMap<u32, bool>;
/// By the file's path.
pub type Coverage = BTreeMap<String, Lines>;

pub fn read(
    language: &Language,
    format: CoverageFormat,
    unloaded: Unloaded,
    report: &str,
    folder: &str,
    sources: &[String],
    text_of: &dyn Fn(&str) -> Result<Option<String>>,
) -> Result<Coverage> {
    let mut reported: Coverage = match format {
        CoverageFormat::Lcov => {
            let entries = lcov(report).into_iter();
            entries
                .filter_map(|(path, lines)| Some((folders::locate(path, folder, &|_| false)?, lines)))
                .collect()
        }
        CoverageFormat::Go => {
            let module = language.values.get("module").ok_or("a Go profile needs the value `module`")?;
            let prefix = folders::manifest_value(module, folder)? + "/";
            let entries = go_profile(report).into_iter();
            entries
                .filter_map(|(path, lines)| Some((join(folder, path.strip_prefix(&prefix)?), lines)))
                .collect()
        }
    };
    let absent_is_uncovered = match unloaded {
        Unloaded::Reported => false,
        Unloaded::Missing => true,
        Unloaded::MissingWithoutTests => reported.is_empty(),
    };

    let end = language.unmeasured_from.as_deref().map(regex).transpose()?;
    let mut measured = BTreeMap::new();
    for path in sources {
        let known = reported.remove(path);
        if known.is_none() && !absent_is_uncovered {
            continue;
        }
        let text = text_of(path)?.unwrap_or_default();
        let code = end.as_ref().and_then(|end| text.get(..end.find(&text)?.start())).unwrap_or(&text);
        let numbers = (1_u32..).zip(code.lines()).filter(|(_, line)| is_code(line)).map(|(number, _)| number);
        let lines: Lines = match known {
            Some(known) => numbers.filter_map(|number| Some((number, *known.get(&number)?))).collect(),
            None => numbers.map(|number| (number, false)).collect(),
        };
        measured.insert(path.clone(), lines);
    }
    Ok(measured)
}

/// Tools that report ranges include the comments and closing brackets inside them.
fn is_code(line: &str) -> bool {
    let line = line.trim_start();
    line.contains(char::is_alphanumeric) && !["//", "/*", "* "].iter().any(|mark| line.starts_with(mark))
}

fn lcov(report: &str) -> BTreeMap<&str, Lines> {
    let mut files: BTreeMap<&str, Lines> = BTreeMap::new();
    let mut current = "";
    for line in report.lines() {
        if let Some(path) = line.strip_prefix("SF:") {
            current = path;
            files.entry(path).or_default();
        } else if let Some(mut fields) = line.strip_prefix("DA:").map(|data| data.split(','))
            && let (Some(Ok(number)), Some(count)) = (fields.next().map(str::parse::<u32>), fields.next())
        {
            *files.entry(current).or_default().entry(number).or_default() |= count != "0";
        }
    }
    files
}

const LONGEST_GO_BLOCK: usize = 10_000;

/// Each line is `file:first.column,last.column statements count`, and a block comes once per test binary.
fn go_profile(report: &str) -> BTreeMap<&str, Lines> {
    let mut files: BTreeMap<&str, Lines> = BTreeMap::new();
    for (path, block) in report.lines().filter_map(|line| line.rsplit_once(':')) {
        let numbers: Vec<u32> =
            block.split(['.', ',', ' ']).filter_map(|number| number.parse().ok()).collect();
        if let &[first, _, last, _, statements, count] = numbers.as_slice()
            && statements > 0
        {
            let lines = files.entry(path).or_default();
            // A `//line` comment can put a block's end anywhere.
            for number in (first..=last).take(LONGEST_GO_BLOCK) {
                *lines.entry(number).or_default() |= count > 0;
            }
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_go_line_is_covered_if_any_test_binary_ran_it() {
        let files = go_profile("mode: set\nm/a.go:3.24,4.2 1 0\nm/a.go:3.24,4.2 1 1\nm/a.go:6.1,6.9 1 0\n");
        assert_eq!(files["m/a.go"], Lines::from([(3, true), (4, true), (6, false)]));
    }

    #[test]
    fn a_go_block_with_an_absurd_end_is_cut() {
        assert_eq!(go_profile("m/a.go:3.1,4000000000.2 1 1\n")["m/a.go"].len(), LONGEST_GO_BLOCK);
    }

    #[test]
    fn lcov_keeps_files_without_code_and_ignores_checksums() {
        let files = lcov("SF:a.py\nDA:1,2,abc\nDA:2,0,def\nend_of_record\nSF:types.ts\nend_of_record\n");
        assert_eq!(files["a.py"], Lines::from([(1, true), (2, false)]));
        assert!(files["types.ts"].is_empty());
    }
}
