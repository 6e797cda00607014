//! The entries that make an agent call `tenter hook`: writing them, and knowing them again.
//!
//! They are shell lines without `args`, which not every reader of Claude Code's settings understands. They
//! are the same for a project and for the user, so that an agent which merges equal hooks runs them once.

use serde_json::{Value, json};
use tenter_core::event::EventKind;
use tenter_core::{disk, limits};

use crate::agent::{AgentRef, NamedEvent};
use crate::payload::{text, texts};

/// Tells the hooks of `tenter -- AGENT` that they come from no settings file.
pub(crate) const GUARDED_RUN_VARIABLE: &str = "TENTER_GUARDED_RUN";

const IF_INSTALLED: &str = "if command -v tenter >/dev/null; then ";
const OTHERWISE: &str = "; else ";
/// For an agent with no setting that makes a failed hook stop the call.
const OR_REFUSE: &str = " || exit 2";
/// So that tenter's own deadline comes first, with its explanation.
const MARGIN_SECONDS: u64 = 5;

pub(crate) fn entry(agent: AgentRef, event: NamedEvent) -> Value {
    entry_with(agent, event, "")
}

/// `options` are further words for `tenter hook`, quoted, each after a space.
pub(crate) fn entry_with(agent: AgentRef, (name, kind): NamedEvent, options: &str) -> Value {
    let call = match agent.is_default() {
        true => format!("tenter hook{options}"),
        false => format!("tenter hook --agent {}{options}", agent.name()),
    };
    let command = match kind {
        EventKind::SessionStart if name == "SessionStart" => {
            format!("{IF_INSTALLED}{call}{OTHERWISE}echo '{}'; fi", how_to_install().replace('\'', "'\\''"))
        }
        EventKind::BeforeTool if !agent.can_block_on_failure() => call + OR_REFUSE,
        _ => call,
    };
    let timeout = least_timeout(agent, kind) + MARGIN_SECONDS * agent.timeout_units_per_second();
    let mut entry = json!({ "type": "command", "command": command, "timeout": timeout });
    if kind == EventKind::BeforeTool && agent.can_block_on_failure() {
        entry["onFailure"] = "block".into();
    }
    entry
}

fn how_to_install() -> String {
    let text = format!(
        "tenter is not installed, so tool calls are refused here. \
         To install it, the user runs `{}` in a clone of its repository, then `tenter init` in this project.",
        tenter_core::release::INSTALL_COMMAND
    );
    let context = json!({ "hookEventName": "SessionStart", "additionalContext": text });
    json!({ "systemMessage": text, "hookSpecificOutput": context }).to_string()
}

/// In the agent's own unit.
pub(crate) fn least_timeout(agent: AgentRef, kind: EventKind) -> u64 {
    limits::hook_time(kind).as_secs() * agent.timeout_units_per_second()
}

/// The words after `tenter hook`, if the entry runs that and nothing else.
pub(crate) fn options(entry: &Value) -> Option<Vec<String>> {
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
pub(crate) fn command_flaw(agent: AgentRef, kind: EventKind, entry: &Value) -> Option<&'static str> {
    let (program, options) = program_and_options(entry)?;
    let named = options.chunks(2).find(|pair| pair[0] == "--agent").map(|pair| pair[1].as_str());
    let is_this_binary = || {
        let path =
            disk::expand_home(&program.replace("$HOME/", "~/"), &std::env::home_dir().unwrap_or_default());
        std::env::current_exe().is_ok_and(|own| disk::real_path(&path) == own)
    };
    let must_refuse = !agent.can_block_on_failure() && kind == EventKind::BeforeTool;
    if text(entry, "type") != Some("command") {
        Some("lacks `\"type\": \"command\"`")
    } else if program != "tenter" && !is_this_binary() {
        Some("names a path that is not this tenter")
    } else if named.map_or(!agent.is_default(), |name| name != agent.name()) {
        Some("answers in another agent's form")
    } else {
        (must_refuse && !text(entry, "command")?.ends_with(OR_REFUSE))
            .then_some("lets a call run when it fails")
    }
}

/// Whether the entry is tenter's to change. One that names a rule pack is the user's work.
pub(crate) fn is_standard(entry: &Value) -> bool {
    options(entry).is_some_and(|options| !options.iter().any(|word| word == "--rules"))
}

/// Whether the agent calls this entry of this group for every event, and waits for its answer.
pub(crate) fn sees_everything(group: &Value, entry: &Value) -> bool {
    let limits = ["if", "async", "asyncRewake", "once"];
    matches!(text(group, "matcher"), None | Some("" | "*" | ".*"))
        && limits.iter().all(|key| entry.get(key).is_none_or(|value| value == false))
}
