//! Codex CLI.

use std::path::Path;

use serde_json::Value;

use super::payload::{self, with_call};
use super::{Adapter, NamedEvent, Reply, ask_as_refusal, block_as_context, claude, patch};
use crate::error::Result;
use crate::event::{Answer, Call, Event, EventKind, Outcome, Tool};
use crate::workspace::current_folder;

pub(super) struct Codex;

impl Adapter for Codex {
    fn events(&self) -> &'static [NamedEvent] {
        &[
            ("SessionStart", EventKind::SessionStart),
            ("UserPromptSubmit", EventKind::Prompt),
            ("PreToolUse", EventKind::BeforeTool),
            ("PostToolUse", EventKind::AfterTool),
            ("Stop", EventKind::Stop),
        ]
    }

    fn read(&self, _name: &str, payload: Value, mut event: Event) -> Result<Option<Event>> {
        // `cwd` follows a call out of the project, but the hook itself starts in the session's folder.
        event.start_folder = current_folder().ok();
        let folder = event.folder.clone();
        with_call(event, payload, |call| describe(call, &folder)).map(Some)
    }

    fn reply(&self, event: NamedEvent, answer: &Answer) -> Reply {
        match &answer.outcome {
            Outcome::Ask(reason) => ask_as_refusal(reason, answer),
            Outcome::Block(reason) if event.1 == EventKind::AfterTool => {
                claude::reply(event, &block_as_context(reason, answer))
            }
            _ => claude::reply(event, answer),
        }
    }
}

fn describe(call: &mut Call, folder: &Path) -> Result<()> {
    match call.agent_tool.as_str() {
        "Bash" => {
            payload::shell(call)?;
            patch::describe_if_in_shell(call, folder)?;
        }
        "apply_patch" => patch::describe(call)?,
        "view_image" => payload::read(call, &["path"])?,
        "spawn_agent" => call.tool = Tool::Agent,
        name if name.starts_with("mcp__") => payload::unknown(call, Tool::Mcp),
        _ => payload::unknown(call, Tool::Other),
    }
    Ok(())
}
