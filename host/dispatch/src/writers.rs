//! Which of the agent's calls could write to files.

use tenter_core::digest::Digest;
use tenter_core::event::{Call, Tool};
use tenter_history::Reach;
use tenter_runtime::Facts;
use tenter_shell::SimpleCommand;

/// A change during one of these is not the agent's.
const PROGRAMS_THAT_WRITE_NOTHING: [&str; 31] = [
    "[", "basename", "cat", "cd", "cut", "date", "df", "diff", "dirname", "du", "echo", "false", "grep",
    "head", "jq", "ls", "nl", "printf", "pwd", "readlink", "realpath", "sleep", "stat", "tac", "tail",
    "test", "tr", "true", "type", "wc", "which",
];
/// Programs that only read, unless an argument starts in one of these ways.
const PROGRAMS_THAT_WRITE_WHEN_TOLD: [(&str, &[&str]); 4] = [
    ("find", &["-delete", "-exec", "-ok", "-fprint", "-fls"]),
    ("rg", &["--pre"]),
    ("sort", &["-o", "--o", "--compress"]),
    ("tree", &["-o"]),
];
/// Those that change the policy run only with the user's consent.
const TENTER_COMMANDS_THAT_RUN_NO_CHECKS: [&str; 11] =
    ["add", "explain", "init", "list", "log", "remove", "status", "sync", "trust", "uninstall", "update"];
const GIT_COMMANDS_THAT_CHECK_NOTHING_OUT: [&str; 13] = [
    "add",
    "blame",
    "branch",
    "diff",
    "fetch",
    "grep",
    "log",
    "ls-files",
    "push",
    "remote",
    "rev-parse",
    "show",
    "status",
];

/// None for a call that only reads, and for an event that is no call.
pub(crate) fn reach_of(facts: &Facts) -> Option<Reach> {
    let call = facts.event.call.as_ref()?;
    let only_reads =
        || facts.shell().problems.is_empty() && facts.shell().commands.iter().all(writes_nothing);
    match call.tool {
        Tool::WriteFile => {
            Some(Reach::Files(facts.places().iter().map(|place| place.relative.clone()).collect()))
        }
        Tool::Shell if only_reads() => None,
        Tool::Shell | Tool::Mcp => Some(Reach::Anything(name_of(call))),
        _ => None,
    }
}

/// The same before and after the call.
pub(crate) fn name_of(call: &Call) -> String {
    Digest::of_parts([
        &call.agent_tool,
        call.command_line.as_ref().or(call.paths.first()).unwrap_or(&call.agent_tool),
    ])
    .short()
}

fn writes_nothing(command: &SimpleCommand) -> bool {
    let word = |index: usize| command.words.get(index).map_or("", |word| word.text.as_str());
    let has_none_of = |options: &[&str]| {
        let is_harmless = |text: &str| !options.iter().any(|option| text.starts_with(option));
        command.words.iter().all(|word| word.known && is_harmless(&word.text))
    };
    // By its name alone, so that a `scripts/test` is not taken for `test`.
    let only_reads = match word(0) {
        "git" => GIT_COMMANDS_THAT_CHECK_NOTHING_OUT.contains(&word(1)),
        "tenter" => TENTER_COMMANDS_THAT_RUN_NO_CHECKS.contains(&word(1)),
        "sed" => {
            let prints_lines = word(2)
                .strip_suffix('p')
                .is_some_and(|lines| lines.chars().all(|c| "0123456789,$".contains(c)));
            word(1) == "-n"
                && prints_lines
                && command.words.iter().skip(3).all(|file| file.known && !file.text.starts_with('-'))
        }
        program => {
            PROGRAMS_THAT_WRITE_NOTHING.contains(&program)
                || PROGRAMS_THAT_WRITE_WHEN_TOLD
                    .iter()
                    .any(|(name, options)| *name == program && has_none_of(options))
        }
    };
    only_reads && command.redirects.iter().all(|file| file.mode == "read" || file.target.text == "/dev/null")
}
