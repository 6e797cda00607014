//! Runs the commands of `[settings.commands]` on changed files, and hands their output to the agent.

mod gate;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use tenter_sdk::changes::{self, ChangedFile};
use tenter_sdk::process::{self, Command, Output};
use tenter_sdk::{Finding, Result, event, paths, settings};

use tenter_globs::Globs;

tenter_sdk::checks! { "edit" => || check("edit"), "gate" => || check("stop") }

/// Well below what the host takes in one call, and what a command line holds.
const RUNS_AT_ONCE: usize = 64;
const FILES_PER_RUN: usize = 1000;
/// The usual status of a fixer that has done what it could.
const FINDINGS_ARE_LEFT: i32 = 1;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Entry {
    run: Vec<String>,
    files: Option<OneOrMany>,
    on: Option<OneOrMany>,
    #[serde(default)]
    fixes: bool,
    old_failures: Option<String>,
    remember: Option<bool>,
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

    let (fixers, mut readers): (Vec<_>, Vec<_>) = runs.into_iter().partition(|run| run.entry.fixes);
    let judge = |run: &Run, output| {
        if moment == "stop" { gate::judge(run, &output) } else { Vec::from_iter(run.finding(&output)) }
    };
    for run in &fixers {
        findings.extend(judge(run, process::run_fixer(&run.command, &[FINDINGS_ARE_LEFT])));
    }
    // What the fixers have changed is in no fingerprint.
    let remembers = moment == "stop" && fixers.is_empty();
    readers.retain(|run| {
        remembers.then(|| gate::remembered(run)).flatten().map(|known| findings.extend(known)).is_none()
    });
    for batch in readers.chunks(RUNS_AT_ONCE) {
        let commands: Vec<_> = batch.iter().map(|run| run.command.clone()).collect();
        for (run, output) in batch.iter().zip(process::run_all(&commands)) {
            let found = judge(run, output);
            if remembers {
                gate::remember(run, &found);
            }
            findings.extend(found);
        }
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
    fn finding(&self, output: &std::result::Result<Output, String>) -> Option<Finding> {
        let program = self.entry.program();
        let (ending, text) = match output {
            Ok(output) if output.success() => return None,
            Ok(output) if output.timed_out => {
                let message = format!("`{program}` timed out after {} s.", output.duration_ms / 1000);
                return Some(Finding { path: self.file.clone(), ..Finding::skipped(self.name, message) });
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
        let fix = tenter_failures::refused_path(&text, &paths::project()).map(|path| {
            format!("tenter's sandbox keeps it from writing {path}. The user can list its folder as `writes` under [settings.commands.{}].", self.name)
        });
        Some(Finding { path: self.file.clone(), fix, ..Finding::error(self.name, message) })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use tenter_sdk::testing::FakeHost;

    use super::*;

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
