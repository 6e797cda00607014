//! The standards that live in settings files: linter sections, type strictness and coverage thresholds.

use std::collections::BTreeMap;

use super::names::extension;
use crate::words::listed;

const LINTER_FILES: &str = "ruff.toml .ruff.toml .flake8 pylintrc .pylintrc pylintrc.toml mypy.ini .mypy.ini \
    pyrightconfig.json ty.toml .bandit .eslintignore biome.json biome.jsonc .oxlintrc.json tslint.json \
    clippy.toml .clippy.toml .shellcheckrc shellcheckrc .tflint.hcl .checkov.yml .checkov.yaml .trivyignore \
    staticcheck.conf revive.toml .revive.toml .semgrepignore";

pub fn is_linter_file(name: &str) -> bool {
    let starts = [".eslintrc", "eslint.config.", ".golangci.", ".stylelintrc", "stylelint.config."];
    listed(LINTER_FILES, name)
        || starts.iter().any(|start| name.starts_with(start)) && !listed("bak orig md", extension(name))
}

/// Lines that are not blank or comments, with their numbers.
fn meaningful_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = (1..).zip(text.lines().map(str::trim));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', ';']) && !line.starts_with("//"))
}

/// The linter settings inside a shared manifest that the edit changes.
pub fn changed_linter_settings(name: &str, before: &str, after: &str) -> Option<String> {
    let sections = match name {
        "pyproject.toml" => {
            "tool.ruff tool.mypy tool.pylint tool.pyright tool.basedpyright tool.ty tool.flake8 tool.bandit"
        }
        "setup.cfg" | "tox.ini" => "flake8 mypy pylint pycodestyle pydocstyle",
        "cargo.toml" => "lints workspace.lints",
        "package.json" => return changed_package_keys(before, after),
        _ if is_typescript_config(name) => return loosened_compiler_option(before, after),
        _ => return None,
    };
    let mut balance = BTreeMap::<(&str, String), isize>::new();
    for (text, weight) in [(before, -1), (after, 1)] {
        section_lines(text, sections)
            .into_iter()
            .for_each(|entry| *balance.entry(entry).or_default() += weight);
    }
    let loosens =
        |line: &str| ["ignore", "\"allow\"", "disable", "exclude"].iter().any(|word| line.contains(word));
    let counts = |line: &str, change: isize| match change {
        0 => false,
        // A new package may bring its settings, and any package may adopt those of its workspace.
        1.. => {
            line != "workspace=true"
                && line != "lints.workspace=true"
                && (!before.is_empty() || loosens(line))
        }
        _ => true,
    };
    balance
        .iter()
        .find(|((_, line), change)| counts(line, **change))
        .map(|((section, _), _)| format!("[{section}]"))
}

/// The lines in these TOML or INI sections and those below them, without spaces and comments.
fn section_lines<'a>(text: &'a str, sections: &str) -> Vec<(&'a str, String)> {
    let is_watched = |path: &str| {
        let is_below = |rest: &str| rest.is_empty() || rest.starts_with(['.', '-', '=']);
        sections.split(' ').any(|section| path.strip_prefix(section).is_some_and(is_below))
    };
    let (mut section, mut lines) = ("", Vec::new());
    for (_, line) in meaningful_lines(text) {
        let line = line.split(" #").next().unwrap_or(line).trim_end();
        if line.starts_with('[') && line.ends_with(']') && !line.contains(',') {
            section = line.trim_matches(['[', ']', ' ']);
            continue;
        }
        let squeezed: String = line.split_whitespace().collect();
        // A dotted key reaches into a section from above it.
        let is_above = matches!(section, "" | "tool" | "workspace");
        if is_watched(section)
            || is_above && is_watched(format!("{section}.{squeezed}").trim_start_matches('.'))
        {
            lines.push((section, squeezed));
        }
    }
    lines
}

fn changed_package_keys(before: &str, after: &str) -> Option<String> {
    let parse = |text: &str| serde_json::from_str::<serde_json::Value>(text).ok();
    let (before, after) = (parse(before)?, parse(after)?);
    let keys = ["eslintConfig", "eslintIgnore", "stylelint", "xo", "standard"];
    keys.into_iter().find(|key| before.get(*key) != after.get(*key)).map(String::from)
}

fn is_typescript_config(name: &str) -> bool {
    (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json")
}

fn loosened_compiler_option(before: &str, after: &str) -> Option<String> {
    let [old, new] = [before, after]
        .map(|text| pairs(text).into_iter().map(|(_, key, value)| (key, value)).collect::<BTreeMap<_, _>>());
    let starts =
        "strict noImplicit noUnused noUnchecked noFallthrough exactOptional alwaysStrict useUnknown checkJs";
    let is_check = |key: &str| starts.split(' ').any(|start| key.starts_with(start));
    // An option that goes may have moved to the base config that the edit brings in.
    let gains_base = new.contains_key("extends") && !old.contains_key("extends");
    let covered = |key: &str| {
        gains_base
            || new.get("strict") == Some(&"true") && (key.starts_with("strict") || key == "noImplicitAny")
    };
    let is_loosened = |key: &&&str| match (old.get(**key).copied(), new.get(**key).copied()) {
        (was, Some("true")) => **key == "noCheck" && was != Some("true"),
        (Some("true"), Some("false")) => is_check(key),
        (Some("true"), None) => is_check(key) && !covered(key),
        (None, Some("false")) => key.starts_with("strict") || **key == "noImplicitAny",
        _ => false,
    };
    old.keys().chain(new.keys()).find(is_loosened).map(|key| (*key).to_owned())
}

/// Each word with the one that follows it on its line: keys and values in any settings syntax.
fn pairs(text: &str) -> Vec<(usize, &str, &str)> {
    let mut pairs = Vec::new();
    for (number, line) in meaningful_lines(text) {
        let words = line.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-.".contains(letter));
        let mut previous = None;
        for word in words.filter(|word| !word.is_empty()) {
            pairs.extend(previous.replace(word).map(|key| (number, key, word)));
        }
    }
    pairs
}

pub struct Lowered {
    pub key: String,
    pub was: f64,
    /// The new value and its line. None if the threshold is gone.
    pub now: Option<(f64, usize)>,
}

pub fn lowered_threshold(name: &str, before: &str, after: &str) -> Option<Lowered> {
    let old = thresholds(name, before);
    if old.is_empty() {
        return None;
    }
    let new = thresholds(name, after);
    old.into_iter().find_map(|(key, old_values)| {
        let Some(new_values) = new.get(&key) else {
            return Some(Lowered { was: old_values.first()?.0, key, now: None });
        };
        // Both run from high to low. If some are gone, those left are compared with the lowest that were there.
        let gone = old_values.len().saturating_sub(new_values.len());
        let (was, now) = old_values.iter().skip(gone).zip(new_values).find(|(was, now)| now.0 < was.0)?;
        Some(Lowered { key, was: was.0, now: Some(*now) })
    })
}

fn thresholds(name: &str, text: &str) -> BTreeMap<String, Vec<(f64, usize)>> {
    let mut found = BTreeMap::<String, Vec<(f64, usize)>>::new();
    let lowered = text.to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| lowered.contains(word) || name.contains(word));
    if !has(&["cov", "fail_under", "fail-under", "nyc", "c8", "thresholds"]) {
        return found;
    }
    let bare_keys = if name.contains("codecov") {
        "target"
    } else if name.contains("testcoverage") {
        "file package total"
    } else if has(&["coveragethreshold", "thresholds", "check-coverage", ".nycrc", ".c8rc", "\"nyc\""]) {
        "lines branches functions statements"
    } else {
        ""
    };
    for (line, key, value) in pairs(&lowered) {
        let Some(number) = value.parse::<f64>().ok().filter(|number| number.is_finite()) else { continue };
        let key = key.trim_start_matches('-').replace('_', "-");
        let is_minimum = key.contains("cov") && (key.contains("min") || key.contains("threshold"));
        if is_minimum || key.contains("fail-under") || listed(bare_keys, &key) {
            found.entry(key.replace("cov-fail-under", "fail-under")).or_default().push((number, line));
        }
    }
    found.values_mut().for_each(|values| values.sort_by(|one, other| other.0.total_cmp(&one.0)));
    found
}
