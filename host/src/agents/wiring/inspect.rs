//! Reading an agent's settings as the agent does, to tell whether tenter's hooks would run.

use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::{Value, json};

use super::hooks;
use crate::agents::payload::{text, texts};
use crate::agents::{AgentName, NamedEvent};
use crate::disk;
use crate::error::{Context, Error, Result};
use crate::event::EventKind;

pub(super) const BYTE_ORDER_MARK: char = '\u{feff}';

/// Claude Code drops a whole file in which a key that it knows has the wrong type. These are the common ones.
const CLAUDE_TYPES: [(&str, &[&str]); 4] = [
    ("a string", &["model", "apiKeyHelper", "outputStyle", "language", "agent"]),
    ("a number", &["cleanupPeriodDays"]),
    ("true or false", &["disableAllHooks", "includeCoAuthoredBy", "enableAllProjectMcpServers"]),
    ("an object", &["hooks", "env", "permissions", "statusLine", "sandbox", "enabledPlugins", "attribution"]),
];

/// One settings file that its agent would load.
pub(super) struct Settings {
    agent: AgentName,
    json: Value,
}

/// Of the three, only Gemini CLI reads comments. None reads any other extension of JSON.
pub(super) fn syntax(agent: AgentName) -> ParseOptions {
    ParseOptions {
        allow_comments: agent == AgentName::Gemini,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

impl Settings {
    /// A missing file is an empty one. An error says why the agent would ignore the file.
    pub fn read(agent: AgentName, path: &Path) -> Result<Self> {
        let text = disk::read_text(path)?.unwrap_or_default();
        Self::parse(agent, &text).map_err(|error| error.about(path.display()))
    }

    pub fn parse(agent: AgentName, text: &str) -> Result<Self> {
        if agent == AgentName::Codex && text.starts_with(BYTE_ORDER_MARK) {
            return Err(Error::new("it starts with a byte order mark"));
        }
        let text = text.trim_start_matches(BYTE_ORDER_MARK);
        let json = if text.trim().is_empty() {
            json!({})
        } else {
            jsonc_parser::parse_to_serde_value::<Value>(text, &syntax(agent))
                .context("it is not valid JSON")?
        };
        let settings = Self { agent, json };
        match settings.flaw() {
            Some(flaw) => Err(Error::new(flaw)),
            None => Ok(settings),
        }
    }

    fn flaw(&self) -> Option<String> {
        if !self.json.is_object() {
            return Some("it must hold a JSON object".into());
        }
        if self.agent != AgentName::Claude {
            return None;
        }
        for (expected, keys) in CLAUDE_TYPES {
            let fits = |value: &Value| match expected {
                "a string" => value.is_string(),
                "a number" => value.is_number(),
                "an object" => value.is_object(),
                _ => value.is_boolean(),
            };
            if let Some(key) = keys.iter().find(|key| self.json.get(**key).is_some_and(|value| !fits(value)))
            {
                return Some(format!("`{key}` must be {expected}"));
            }
        }
        let sound_entry = |entry: &Value| match text(entry, "type") {
            Some("command") => {
                text(entry, "command").is_some() && entry.get("timeout").is_none_or(Value::is_number)
            }
            other => other.is_some(),
        };
        let sound_group = |group: &Value| {
            group.get("matcher").is_none_or(Value::is_string)
                && group["hooks"].as_array().is_some_and(|entries| entries.iter().all(sound_entry))
        };
        let groups = self.json["hooks"].get("PreToolUse")?;
        let sound = groups.as_array().is_some_and(|groups| groups.iter().all(sound_group));
        (!sound).then(|| "an entry of `hooks.PreToolUse` is malformed".into())
    }

    /// tenter's entry for this event, if it sees all such events.
    pub fn entry(&self, event: &str) -> Option<&Value> {
        self.json["hooks"][event].as_array()?.iter().find_map(|group| {
            let mut entries = group["hooks"].as_array()?.iter();
            entries.find(|entry| hooks::options(entry).is_some() && hooks::sees_everything(group, entry))
        })
    }

    /// The event before a tool call, and tenter's entry for it.
    pub fn guard(&self) -> Option<(&'static str, &Value)> {
        let (name, _) =
            self.agent.adapter().events().iter().find(|(_, kind)| *kind == EventKind::BeforeTool)?;
        Some((*name, self.entry(name)?))
    }

    pub fn calls_tenter(&self) -> bool {
        let events = self.json["hooks"].as_object().into_iter().flat_map(|events| events.values());
        let groups = events.filter_map(Value::as_array).flatten();
        groups
            .filter_map(|group| group["hooks"].as_array())
            .flatten()
            .any(|entry| hooks::options(entry).is_some())
    }

    /// How tenter's hook for this event falls short of what `init` writes.
    pub fn weakness(&self, (name, kind): NamedEvent) -> Option<String> {
        let wanted = hooks::entry(self.agent, (name, kind));
        let least = hooks::least_timeout(self.agent, kind) as f64;
        let flaw = match self.entry(name) {
            // Release 0.1.0 did not wire it.
            None if kind == EventKind::CallFailed => return None,
            None => "is missing or narrowed",
            Some(entry) if entry["timeout"].as_f64().is_some_and(|timeout| timeout < least) => {
                "has too short a timeout"
            }
            Some(entry) if wanted.get("onFailure").is_some_and(|block| entry["onFailure"] != *block) => {
                "lets a call run when it fails"
            }
            Some(entry) => hooks::command_flaw(self.agent, kind, entry)?,
        };
        Some(format!("tenter's {name} hook {flaw}"))
    }

    /// The setting that turns tenter's hooks off, whichever file they are in.
    pub fn switch(&self) -> Option<&'static str> {
        let gemini = &self.json["hooksConfig"];
        match self.agent {
            AgentName::Claude if self.json["disableAllHooks"] == true => Some("`disableAllHooks` is true"),
            AgentName::Gemini if gemini["enabled"] == false => Some("`hooksConfig.enabled` is false"),
            AgentName::Gemini
                if texts(gemini, "disabled").iter().any(|name| name.contains("tenter hook")) =>
            {
                Some("`hooksConfig.disabled` lists tenter's hook")
            }
            _ => None,
        }
    }

    /// For Claude Code's managed settings.
    pub fn allows_only_managed_hooks(&self) -> bool {
        self.json["allowManagedHooksOnly"] == true
    }
}
