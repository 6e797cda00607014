//! Claude Code. Several other agents follow its tools and answers, and borrow from here.

use std::path::Path;

use serde_json::{Value, json};

use super::edits::{self, Replacement};
use super::payload::{self, folder_in_variable, required, text, with_call};
use super::{Adapter, NamedEvent, Reply, wiring};
use crate::error::{Error, Result};
use crate::event::{Answer, Call, Change, Event, EventKind, Outcome, SettingsChange, Tool};

pub(super) struct Claude;

impl Adapter for Claude {
    fn events(&self) -> &'static [NamedEvent] {
        &[
            ("SessionStart", EventKind::SessionStart),
            ("SubagentStart", EventKind::SessionStart),
            ("UserPromptSubmit", EventKind::Prompt),
            ("PreToolUse", EventKind::BeforeTool),
            // A slash command's inline shell fires this and no PreToolUse.
            ("PreSkillShellCommand", EventKind::BeforeTool),
            ("PostToolUse", EventKind::AfterTool),
            ("PostToolUseFailure", EventKind::CallFailed),
            ("Stop", EventKind::Stop),
            ("SubagentStop", EventKind::Stop),
            ("ConfigChange", EventKind::ConfigChange),
        ]
    }

    fn read(&self, name: &str, payload: Value, mut event: Event) -> Result<Option<Event>> {
        // The client reports finished background work as a prompt, though no person wrote it.
        if event.prompt.as_deref().is_some_and(|prompt| prompt.starts_with("<task-notification>")) {
            return Ok(None);
        }
        event.start_folder = folder_in_variable("CLAUDE_PROJECT_DIR");
        event.in_subagent |= name.starts_with("Subagent");
        if event.kind == EventKind::ConfigChange {
            let path = text(&payload, "file_path");
            let start: &Path = event.start_folder.as_deref().unwrap_or(&event.folder);
            let hooks_off = path.and_then(|path| wiring::hooks_off(&event.folder.join(path), start));
            event.settings_change = Some(SettingsChange { path: path.map(str::to_owned), hooks_off });
        }
        with_call(event, payload, describe).map(Some)
    }

    fn reply(&self, event: NamedEvent, answer: &Answer) -> Reply {
        reply(event, answer)
    }
}

pub(super) fn describe(call: &mut Call) -> Result<()> {
    match call.agent_tool.as_str() {
        // Monitor can watch a socket in place of a command.
        "Monitor" if call.input.get("command").is_none() && call.input.get("ws").is_some() => {
            call.tool = Tool::Web;
        }
        "Bash" | "Monitor" | "PowerShell" => payload::shell(call)?,
        "Write" => {
            edit(call, |input| required(input, &["content", "contents", "file_text"]).map(Change::Write))?
        }
        "Edit" => edit(call, |input| Ok(edits::replace(vec![Replacement::read(input)?])))?,
        "MultiEdit" => edit(call, |input| {
            let list = input.get("edits").and_then(Value::as_array);
            let list = list.ok_or_else(|| Error::new("`edits` is missing or is not a list"))?;
            Ok(edits::replace(list.iter().map(Replacement::read).collect::<Result<_>>()?))
        })?,
        "NotebookEdit" => edit(call, edits::notebook)?,
        "Read" | "NotebookRead" => payload::read(call, PATH_FIELDS)?,
        "Grep" => payload::search(call, "path", "glob"),
        "Glob" | "LS" => payload::search(call, "path", "pattern"),
        "WebFetch" | "WebSearch" => call.tool = Tool::Web,
        "Agent" | "Task" => call.tool = Tool::Agent,
        name if name.starts_with("mcp__") => payload::unknown(call, Tool::Mcp),
        _ => payload::unknown(call, Tool::Other),
    }
    Ok(())
}

pub(super) const PATH_FIELDS: &[&str] = &["file_path", "notebook_path", "path"];

/// An edit of the one file that the input names.
pub(super) fn edit(call: &mut Call, change: impl FnOnce(&Value) -> Result<Change>) -> Result<()> {
    let (path, change) = (required(&call.input, PATH_FIELDS)?, change(&call.input)?);
    payload::edit(call, path, change);
    Ok(())
}

pub(super) fn reply((name, kind): NamedEvent, answer: &Answer) -> Reply {
    let (ask, block) = match &answer.outcome {
        Outcome::Deny(reason) => return Reply::refusal(reason, answer),
        Outcome::Ask(reason) => (Some(reason), None),
        // As JSON, because the client ignores exit status 2 at a stop if the text says "No such file".
        Outcome::Block(reason) => (None, Some(reason)),
        Outcome::Pass => (None, None),
    };
    let has_context =
        !answer.context.is_empty() && !matches!(kind, EventKind::Stop | EventKind::ConfigChange);
    let specific = (ask.is_some() || has_context).then(|| {
        json!({
            "hookEventName": name,
            "permissionDecision": ask.map(|_| "ask"),
            "permissionDecisionReason": ask,
            "additionalContext": answer.context,
        })
    });
    Reply::json(json!({
        "decision": block.map(|_| "block"),
        "reason": block,
        "hookSpecificOutput": specific,
        "systemMessage": answer.notice,
    }))
}
