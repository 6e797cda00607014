//! Gemini CLI.

use serde_json::Value;

use super::edits::{self, Replacement};
use super::payload::{self, folder_in_variable, required, text, texts, with_call};
use super::{Adapter, NamedEvent, Reply, ask_as_refusal, claude, paragraphs};
use crate::disk::normalise;
use crate::error::Result;
use crate::event::{Answer, Call, Change, Event, EventKind, Outcome, Tool};

pub(super) struct Gemini;

impl Adapter for Gemini {
    fn events(&self) -> &'static [NamedEvent] {
        &[
            ("SessionStart", EventKind::SessionStart),
            ("BeforeAgent", EventKind::Prompt),
            ("BeforeTool", EventKind::BeforeTool),
            ("AfterTool", EventKind::AfterTool),
            ("AfterAgent", EventKind::Stop),
        ]
    }

    fn read(&self, _name: &str, payload: Value, mut event: Event) -> Result<Option<Event>> {
        event.start_folder = folder_in_variable("GEMINI_PROJECT_DIR").or_else(|| Some(event.folder.clone()));
        let mut event = with_call(event, payload, describe)?;
        if let Some(call) = event.call.as_ref().filter(|call| call.tool == Tool::Shell)
            && let Some(folder) = text(&call.input, "dir_path")
        {
            event.folder = normalise(&event.folder.join(folder));
        }
        Ok(Some(event))
    }

    fn reply(&self, event: NamedEvent, answer: &Answer) -> Reply {
        match (&answer.outcome, event.1) {
            (Outcome::Ask(reason), _) => ask_as_refusal(reason, answer),
            // A block would replace the tool's result, as if the edit had not been made.
            (Outcome::Block(reason), EventKind::AfterTool) => {
                let context = paragraphs(&[reason, &answer.context]);
                claude::reply(
                    event,
                    &Answer { outcome: Outcome::Pass, context, notice: answer.notice.clone() },
                )
            }
            _ => claude::reply(event, answer),
        }
    }
}

fn describe(call: &mut Call) -> Result<()> {
    match call.agent_tool.as_str() {
        "run_shell_command" => payload::shell(call)?,
        "write_file" => claude::edit(call, |input| required(input, &["content"]).map(Change::Write))?,
        "replace" => claude::edit(call, |input| Ok(edits::replace(vec![Replacement::read(input)?])))?,
        "read_file" => payload::read(call, &["file_path", "absolute_path"])?,
        "read_many_files" => {
            payload::search(call, "include", "include");
            call.paths.extend(texts(&call.input, "paths"));
        }
        "grep_search" | "search_file_content" => payload::search(call, "dir_path", "include_pattern"),
        "glob" | "list_directory" => payload::search(call, "dir_path", "pattern"),
        "web_fetch" | "google_web_search" => call.tool = Tool::Web,
        "invoke_agent" => call.tool = Tool::Agent,
        name if name.starts_with("mcp_") => payload::unknown(call, Tool::Mcp),
        _ => payload::unknown(call, Tool::Other),
    }
    Ok(())
}
