//! The entries that make an agent call `tenter hook`: writing them, and knowing them again.
//!
//! They are shell lines without `args`, which not every reader of Claude Code's settings understands. They
//! are the same for a project and for the user, so that Claude Code and Gemini CLI run them only once.

use serde_json::{Value, json};

use crate::agents::payload::{text, texts};
use crate::agents::{AgentName, NamedEvent};
use crate::event::EventKind;
use crate::{disk, limits};

const IF_INSTALLED: &str = "if command -v tenter >/dev/null; then ";
const OTHERWISE: &str = "; else ";
/// Gemini CLI has no setting that makes a failed hook stop the call.
const OR_REFUSE: &str = " || exit 2";
/// So that tenter's own deadline comes first, with its explanation.
const MARGIN_SECONDS: u64 = 5;

pub(super) fn entry(agent: AgentName, event: NamedEvent) -> Value {
    entry_with(agent, event, "")
}

/// `options` are further words for `tenter hook`, quoted, each after a space.
pub(super) fn entry_with(agent: AgentName, (name, kind): NamedEvent, options: &str) -> Value {
    let call = match agent {
        AgentName::Claude => format!("tenter hook{options}"),
        _ => format!("tenter hook --agent {}{options}", agent.program()),
    };
    let command = match kind {
        EventKind::SessionStart if name == "SessionStart" => {
            format!("{IF_INSTALLED}{call}{OTHERWISE}echo '{}'; fi", how_to_install().replace('\'', "'\\''"))
        }
        EventKind::BeforeTool if agent == AgentName::Gemini => call + OR_REFUSE,
        _ => call,
    };
    let timeout = least_timeout(agent, kind) + MARGIN_SECONDS * units_per_second(agent);
    let mut entry = json!({ "type": "command", "command": command, "timeout": timeout });
    if kind == EventKind::BeforeTool && agent != AgentName::Gemini {
        entry["onFailure"] = "block".into();
    }
    entry
}

fn how_to_install() -> String {
    let text = format!(
        "tenter is not installed, so tool calls are refused here. \
         To install it, the user runs `{}` in a clone of its repository, then `tenter init` in this project.",
        crate::INSTALL_COMMAND
    );
    let context = json!({ "hookEventName": "SessionStart", "additionalContext": text });
    json!({ "systemMessage": text, "hookSpecificOutput": context }).to_string()
}

fn units_per_second(agent: AgentName) -> u64 {
    if agent == AgentName::Gemini { 1000 } else { 1 }
}

/// In the agent's own unit.
pub(super) fn least_timeout(agent: AgentName, kind: EventKind) -> u64 {
    limits::hook_time(kind).as_secs() * units_per_second(agent)
}

/// The words after `tenter hook`, if the entry runs that and nothing else.
pub(super) fn options(entry: &Value) -> Option<Vec<String>> {
    program_and_options(entry).map(|(_, options)| options)
}

fn program_and_options(entry: &Value) -> Option<(String, Vec<String>)> {
    let command = text(entry, "command")?;
    let guarded = command.strip_prefix(IF_INSTALLED).and_then(|rest| rest.split_once(OTHERWISE));
    let command = guarded.map_or(command, |(call, _)| call);
    let mut words = shlex::split(command.strip_suffix(OR_REFUSE).unwrap_or(command))?;
    words.extend(texts(entry, "args"));
    let [program, hook, options @ ..] = words.as_slice() else { return None };
    let is_option = |pair: &[String]| matches!(pair, [flag, _] if flag == "--agent" || flag == "--rules");
    let is_tenter = program.rsplit('/').next() == Some("tenter") && hook == "hook";
    (is_tenter && options.chunks(2).all(is_option)).then(|| (program.clone(), options.to_vec()))
}

/// What is wrong with the command of an entry that calls tenter.
pub(super) fn command_flaw(agent: AgentName, kind: EventKind, entry: &Value) -> Option<&'static str> {
    let (program, options) = program_and_options(entry)?;
    let named = options.chunks(2).find(|pair| pair[0] == "--agent").map(|pair| pair[1].as_str());
    let is_this_binary = || {
        let path =
            disk::expand_home(&program.replace("$HOME/", "~/"), &std::env::home_dir().unwrap_or_default());
        std::env::current_exe().is_ok_and(|own| disk::real_path(&path) == own)
    };
    let must_refuse = agent == AgentName::Gemini && kind == EventKind::BeforeTool;
    if text(entry, "type") != Some("command") {
        Some("lacks `\"type\": \"command\"`")
    } else if program != "tenter" && !is_this_binary() {
        Some("names a path that is not this tenter")
    } else if named.unwrap_or(AgentName::Claude.program()) != agent.program() {
        Some("answers in another agent's form")
    } else {
        (must_refuse && !text(entry, "command")?.ends_with(OR_REFUSE))
            .then_some("lets a call run when it fails")
    }
}

/// Whether the entry is tenter's to change. One that names a rule pack is the user's work.
pub(super) fn is_standard(entry: &Value) -> bool {
    options(entry).is_some_and(|options| !options.iter().any(|word| word == "--rules"))
}

/// Whether the agent calls this entry of this group for every event, and waits for its answer.
pub(super) fn sees_everything(group: &Value, entry: &Value) -> bool {
    let limits = ["if", "async", "asyncRewake", "once"];
    matches!(text(group, "matcher"), None | Some("" | "*" | ".*"))
        && limits.iter().all(|key| entry.get(key).is_none_or(|value| value == false))
}
