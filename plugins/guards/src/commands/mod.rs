//! Commands that do irreversible damage, or that a person should approve first.

mod clusters;
mod databases;
mod deletes;
mod disks;
mod downloads;
mod git;
mod git_hooks;
mod hosting;
mod interpreters;
mod nested;
mod publishing;
mod rules;
mod targets;
mod terraform;

use tenter_sdk::shell::{Analysis, SimpleCommand, Word};
use tenter_sdk::{Decision, Result};

use crate::words::listed;
pub use nested::complete;
use rules::Rule;

pub fn judge(analysis: &Analysis) -> Result<Vec<Decision>> {
    let commands = &analysis.commands;
    let mut decisions = Vec::new();
    decisions.extend(analysis.problems.first().map(|problem| rules::UNPARSED_SHELL.about(problem)));
    for (index, command) in commands.iter().enumerate() {
        decisions.extend(judge_arguments(command, commands));
        decisions.extend(disks::judge(command));
        decisions.extend(downloads::judge(command, commands).map(Rule::decision));
        decisions.extend(interpreters::judge(command));
        decisions.extend(clusters::judge(command, commands.split_at(index).0)?);
        if command.program.is_empty() && looks_dangerous(command, commands) {
            decisions.push(rules::UNKNOWN_COMMAND.decision());
        }
    }
    Ok(decisions)
}

fn judge_arguments(command: &SimpleCommand, commands: &[SimpleCommand]) -> Vec<Decision> {
    let mut broken = git::judge(command, commands);
    broken.extend(hosting::judge(command));
    broken.extend(git_hooks::judge_other_program(command));
    broken.extend(terraform::judge(command));
    broken.extend(databases::judge(command));
    broken.extend(publishing::judge(command));
    broken.into_iter().map(Rule::decision).chain(deletes::judge(command, commands)).collect()
}

/// Whether an unknown program has the arguments of a dangerous call, as in `$GIT reset --hard`.
fn looks_dangerous(command: &SimpleCommand, commands: &[SimpleCommand]) -> bool {
    // Many programs take `-r` and a path, so only the usual spellings suggest rm.
    let like_rm = ["-rf", "-fr", "-Rf", "-fR"].iter().any(|flags| command.has_argument(flags));
    // The unknown word may also be a wrapper, as in `$SUDO rm -rf /srv`.
    let wrapped = command.arguments().first().map(|word| SimpleCommand {
        program: word.text.clone(),
        words: command.arguments().to_vec(),
        ..command.clone()
    });
    if let Some(wrapped) = wrapped
        && listed("git rm terraform tofu", &wrapped.program)
    {
        return !judge_arguments(&wrapped, commands).is_empty();
    }
    ["git", "terraform", "npm"].into_iter().chain(like_rm.then_some("rm")).any(|program| {
        !judge_arguments(&SimpleCommand { program: program.to_owned(), ..command.clone() }, commands)
            .is_empty()
    })
}

/// Every command whose output reaches those at `start`, and those themselves.
fn upstream<'a>(start: &[u32], commands: &'a [SimpleCommand]) -> Vec<&'a SimpleCommand> {
    let mut seen = std::collections::BTreeSet::new();
    let mut pending = start.to_vec();
    let mut found = Vec::new();
    while let Some(index) = pending.pop() {
        if seen.insert(index)
            && let Some(command) = commands.get(index as usize)
        {
            pending.extend(input_sources(command));
            pending.extend(command.words.iter().flat_map(|word| &word.sources));
            found.push(command);
        }
    }
    found
}

/// The commands that write straight to this one's standard input.
fn input_sources(command: &SimpleCommand) -> Vec<u32> {
    let files = command.redirects.iter().filter(|redirect| redirect.mode == "read");
    let words = files.map(|redirect| &redirect.target).chain(&command.input);
    words.flat_map(|word| &word.sources).chain(&command.piped_from).copied().collect()
}

fn texts(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| word.text.as_str()).collect()
}

/// The word as shell text that gives the same word again.
fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
