//! Everything that knows an agent: an adapter each between its JSON and the neutral event and answer,
//! and the wiring that makes it call tenter.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod edits;
mod gemini;
mod patch;
mod payload;
pub(crate) mod wiring;

use std::path::PathBuf;

use serde_json::Value;

use crate::error::{Error, Result};
use crate::event::{Answer, Event, EventKind, Outcome};
use crate::text::json_safe;
use crate::workspace::current_folder;
use payload::text;

pub(crate) use wiring::{settings_files, wired};

/// The agents that tenter can be wired into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum AgentName {
    Claude,
    Codex,
    Gemini,
}

/// An agent's own name for an event, and what that is to tenter.
type NamedEvent = (&'static str, EventKind);

trait Adapter: Sync {
    /// The events that tenter handles.
    fn events(&self) -> &'static [NamedEvent];

    fn event_name<'a>(&self, payload: &'a Value) -> Option<&'a str> {
        text(payload, "hook_event_name")
    }

    /// Adds what is particular to this agent to `event`. None if tenter has nothing to do with it.
    fn read(&self, name: &str, payload: Value, event: Event) -> Result<Option<Event>>;

    fn reply(&self, event: NamedEvent, answer: &Answer) -> Reply;
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Reply {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Reply {
    /// Exit status 2, which every agent takes for a denial.
    fn refusal(reason: &str, answer: &Answer) -> Self {
        let stderr = paragraphs(&[reason, &answer.context, &answer.notice]) + "\n";
        Self { code: 2, stdout: String::new(), stderr }
    }

    /// The object without its empty fields, and silence if that leaves none.
    fn json(mut answer: Value) -> Self {
        fn prune(value: &mut Value) -> bool {
            match value {
                Value::Object(fields) => {
                    fields.retain(|_, field| prune(field));
                    !fields.is_empty()
                }
                Value::String(text) => !text.is_empty(),
                other => !other.is_null(),
            }
        }
        if !prune(&mut answer) {
            return Self::default();
        }
        Self { stdout: format!("{}\n", json_safe(&answer.to_string())), ..Self::default() }
    }
}

fn paragraphs(parts: &[&str]) -> String {
    let parts: Vec<&str> = parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty()).collect();
    parts.join("\n\n")
}

/// What an ask becomes where the agent would run the call without asking.
fn ask_as_refusal(reason: &str, answer: &Answer) -> Reply {
    let advice = "This needs the user's approval, which a hook cannot ask for here. \
                  Ask your user, who can run it themselves.";
    Reply::refusal(&paragraphs(&[reason, advice]), answer)
}

/// For an agent that would put a block in place of the tool's result, as if the edit had not been made.
fn block_as_context(reason: &str, answer: &Answer) -> Answer {
    Answer {
        outcome: Outcome::Pass,
        context: paragraphs(&[reason, &answer.context]),
        notice: answer.notice.clone(),
    }
}

/// The way back to the agent that sent an event.
#[derive(Clone)]
pub(crate) struct Channel {
    adapter: &'static dyn Adapter,
    event: Option<NamedEvent>,
}

impl Channel {
    /// For use before the payload is read.
    pub fn unknown(agent: Option<AgentName>) -> Self {
        Self { adapter: agent.unwrap_or(AgentName::Claude).adapter(), event: None }
    }

    /// None unless the payload named an event that tenter handles.
    pub fn kind(&self) -> Option<EventKind> {
        self.event.map(|(_, kind)| kind)
    }

    pub fn reply(&self, answer: &Answer) -> Reply {
        match (self.event, &answer.outcome) {
            (Some(event), _) => self.adapter.reply(event, answer),
            (None, Outcome::Pass) => Reply::default(),
            (None, Outcome::Ask(reason) | Outcome::Deny(reason) | Outcome::Block(reason)) => {
                Reply::refusal(reason, answer)
            }
        }
    }
}

impl AgentName {
    fn adapter(self) -> &'static dyn Adapter {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::Gemini => &gemini::Gemini,
        }
    }
}

/// Copilot CLI and Cursor load Claude Code's settings, so there only the payload tells who is calling.
fn sender(agent: Option<AgentName>, payload: &Value) -> &'static dyn Adapter {
    let has = |field: &str| payload.get(field).is_some();
    let gemini_only = ["BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent"];
    match agent {
        Some(named @ (AgentName::Codex | AgentName::Gemini)) => named.adapter(),
        _ if has("cursor_version") || has("conversation_id") => &cursor::Cursor,
        _ if text(payload, "hook_event_name").is_some_and(|name| gemini_only.contains(&name)) => {
            &gemini::Gemini
        }
        // Claude Code always names its transcript. Copilot CLI does so only at a stop.
        _ if has("timestamp") && (!has("transcript_path") || has("stop_reason")) => &copilot::Copilot,
        None if has("turn_id") && !has("prompt_id") => &codex::Codex,
        _ => &claude::Claude,
    }
}

/// Reads one hook payload. `Ok(None)` is an event that tenter does not handle.
pub(crate) fn receive(agent: Option<AgentName>, payload: Vec<u8>) -> (Channel, Result<Option<Event>>) {
    let (payload, raw) = match payload::parse(payload) {
        Ok(parsed) => parsed,
        Err(error) => return (Channel::unknown(agent), Err(unreadable(error))),
    };
    let adapter = sender(agent, &payload);
    let Some(name) = adapter.event_name(&payload) else {
        return (Channel::unknown(agent), Err(unreadable(Error::new("it has no `hook_event_name`"))));
    };
    let named = adapter.events().iter().copied().find(|(known, _)| *known == name);
    let channel = Channel { adapter, event: named };
    let Some((name, kind)) = named else {
        return (channel, Ok(None));
    };
    let event = shared_fields(kind, &payload, raw).and_then(|event| adapter.read(name, payload, event));
    (channel, event.map_err(unreadable))
}

/// The session of the agent that started this process, for an MCP server.
pub(crate) fn session_in_environment() -> Option<String> {
    std::env::var("CLAUDE_CODE_SESSION_ID").ok()
}

/// What all agents say in much the same way.
fn shared_fields(kind: EventKind, payload: &Value, raw: String) -> Result<Event> {
    let folder = match text(payload, "cwd").map(PathBuf::from) {
        Some(folder) if folder.is_absolute() => folder,
        relative => current_folder()?.join(relative.unwrap_or_default()).components().collect(),
    };
    let session = ["session_id", "sessionId", "conversation_id"].iter().find_map(|key| text(payload, key));
    Ok(Event {
        session: session.map(str::to_owned),
        in_subagent: text(payload, "agent_id").is_some(),
        prompt: text(payload, "prompt").filter(|_| kind == EventKind::Prompt).map(str::to_owned),
        raw,
        ..Event::new(kind, folder)
    })
}

fn unreadable(error: Error) -> Error {
    let error = error.about("cannot read the hook's input");
    if error.hint.is_some() {
        return error;
    }
    error.hint(
        "`tenter hook` takes one event from a coding agent, as JSON on standard input. \
         If an agent sent this, run `tenter doctor`.",
    )
}
