//! Runs the commands of `[settings.commands]` on changed files, and hands their output to the agent.

use std::collections::BTreeMap;
use std::time::Duration;

use glob::{MatchOptions, Pattern};
use serde::Deserialize;
use tenter_sdk::changes::{self, ChangedFile};
use tenter_sdk::process::{self, Command, Output};
use tenter_sdk::{Finding, Result, event, settings};

tenter_sdk::checks! { "edit" => || check("edit"), "gate" => || check("stop") }

/// Well below what the host takes in one call, and what a command line holds.
const RUNS_AT_ONCE: usize = 64;
const FILES_PER_RUN: usize = 1000;

#[derive(Deserialize)]
struct Entry {
    run: Vec<String>,
    files: Option<OneOrMany>,
    on: Option<OneOrMany>,
    #[serde(default)]
    fixes: bool,
    subagents: Option<bool>,
    timeout: Option<u64>,
    install: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    fn all(&self) -> &[String] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

/// One start of one entry's program.
struct Run<'a> {
    name: &'a str,
    entry: &'a Entry,
    file: Option<String>,
    command: Command,
}

fn check(moment: &str) -> Result<Vec<Finding>> {
    let entries: BTreeMap<String, Entry> = settings::get()?;
    let changed = changes::files()?;
    let (mut findings, mut runs) = (Vec::new(), Vec::new());
    for (name, entry) in entries.iter().filter(|(_, entry)| entry.runs_at(moment)) {
        let planned =
            entry.plan(name, &changed).map_err(|error| format!("[settings.commands.{name}]: {error}"))?;
        if !planned.is_empty() && process::locate(name, None)?.is_none() {
            let fix = entry
                .install
                .clone()
                .unwrap_or_else(|| format!("Install it, or correct [settings.commands.{name}]."));
            findings
                .push(Finding::skipped(name, format!("`{}` is not installed.", entry.program())).fix(fix));
        } else {
            runs.extend(planned);
        }
    }

    let (fixers, readers): (Vec<_>, Vec<_>) = runs.into_iter().partition(|run| run.entry.fixes);
    for batch in fixers.chunks(1).chain(readers.chunks(RUNS_AT_ONCE)) {
        let commands: Vec<_> = batch.iter().map(|run| run.command.clone()).collect();
        findings.extend(
            batch.iter().zip(process::run_all(&commands)).flat_map(|(run, output)| run.findings(output)),
        );
    }
    Ok(findings)
}

impl Entry {
    fn program(&self) -> &str {
        self.run.first().map_or("", String::as_str)
    }

    fn runs_at(&self, moment: &str) -> bool {
        let holds_here = moment == "edit" || !event::in_subagent() || self.subagents != Some(false);
        holds_here && self.on.as_ref().map_or(moment == "edit", |on| on.all().iter().any(|one| one == moment))
    }

    fn plan<'a>(&'a self, name: &'a str, changed: &[ChangedFile]) -> Result<Vec<Run<'a>>> {
        let globs = Globs::parse(self.files.as_ref().map_or(&[], OneOrMany::all))?;
        let matching: Vec<_> = changed.iter().filter(|file| globs.include(&file.path)).collect();
        let existing: Vec<_> =
            matching.iter().filter(|file| !file.deleted).map(|file| file.path.as_str()).collect();
        let run = |file: Option<&str>, command: Command| {
            let command = self.timeout.into_iter().map(Duration::from_secs).fold(command, Command::timeout);
            Run { name, entry: self, file: file.map(String::from), command }
        };
        let uses = |slot: &str| self.run.iter().any(|word| word.contains(slot));
        Ok(if uses("{file}") {
            existing.iter().map(|file| run(Some(file), Command::new(name).slot("file", [*file]))).collect()
        } else if uses("{files}") {
            existing
                .chunks(FILES_PER_RUN)
                .map(|files| run(None, Command::new(name).slot("files", files.to_vec())))
                .collect()
        } else {
            matching.first().map(|_| run(None, Command::new(name))).into_iter().collect()
        })
    }
}

impl Run<'_> {
    fn findings(&self, output: std::result::Result<Output, String>) -> Vec<Finding> {
        let program = self.entry.program();
        let (ending, text) = match &output {
            Ok(output) if output.success() => return Vec::new(),
            Ok(output) if output.timed_out => {
                (format!("timed out after {} s", output.duration_ms / 1000), output.text())
            }
            Ok(output @ Output { status: Some(status), .. }) => {
                (format!("exited with {status}"), output.text())
            }
            Ok(output) => ("crashed".into(), output.text()),
            Err(cause) => ("could not run".into(), cause.clone()),
        };
        let message = if text.is_empty() {
            format!("`{program}` {ending}.")
        } else {
            format!("`{program}` {ending}:\n{text}")
        };
        vec![Finding { path: self.file.clone(), ..Finding::error(self.name, message) }]
    }
}

struct Globs {
    included: Vec<Pattern>,
    excluded: Vec<Pattern>,
}

impl Globs {
    fn parse(texts: &[String]) -> Result<Self> {
        let mut globs = Self { included: Vec::new(), excluded: Vec::new() };
        for text in texts {
            let (list, glob) = text
                .strip_prefix('!')
                .map_or((&mut globs.included, text.as_str()), |rest| (&mut globs.excluded, rest));
            // As in .gitignore, a glob without a folder is meant for every folder.
            let glob = if glob.contains('/') {
                glob.trim_start_matches("./").to_owned()
            } else {
                format!("**/{glob}")
            };
            for variant in expand_braces(&glob) {
                list.push(
                    Pattern::new(&variant).map_err(|error| format!("`{text}` is not a glob: {error}"))?,
                );
            }
        }
        Ok(globs)
    }

    fn include(&self, path: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let any = |globs: &[Pattern]| globs.iter().any(|glob| glob.matches_with(path, options));
        (self.included.is_empty() || any(&self.included)) && !any(&self.excluded)
    }
}

/// The glob crate has no `{a,b}`, and globset would triple this plugin's size.
fn expand_braces(glob: &str) -> Vec<String> {
    let innermost = glob.split_once('}').and_then(|(start, end)| Some((start.rsplit_once('{')?, end)));
    match innermost {
        Some(((start, choices), end)) => {
            choices.split(',').flat_map(|one| expand_braces(&format!("{start}{one}{end}"))).collect()
        }
        None => vec![glob.into()],
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tenter_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn globs_take_braces_exclusions_and_bare_names() {
        let globs = Globs::parse(&["*.{md,txt}".into(), "!vendor/**".into()]).unwrap();
        let included = ["a.md", "docs/.b.txt", "vendor/c.md", "d.rs"].map(|path| globs.include(path));
        assert_eq!(included, [true, true, false, false]);
    }

    #[test]
    fn a_failing_command_hands_over_its_output() {
        let settings = json!({ "spell": { "run": ["typos", "{file}"], "files": "*.md" } });
        FakeHost::edited("a.md", "teh").settings(settings).program("spell", 2, "teh -> the").install();
        assert_eq!(
            check("edit").unwrap(),
            [Finding::error("spell", "`typos` exited with 2:\nteh -> the").file("a.md")]
        );
        assert_eq!(check("stop").unwrap(), []);
    }
}
