//! A plugin's test cases, as its author writes them in `tests/*.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tenter_core::disk::{path_text, stays_inside};
use tenter_core::error::Result;
use tenter_core::toml_file::TomlFile;

use crate::authoring::expectations::Expectations;

pub(super) const SESSION: &str = "plugin-test";
const FORMAT: i64 = 1;
const EVENT_KEYS: &str = "shell, write, read, edited, stop, session-start, prompt, status, tool, command";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    #[serde(rename = "format")]
    _format: Option<i64>,
    #[serde(default)]
    case: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Case {
    pub name: String,
    /// The project before the agent's session began.
    pub files: BTreeMap<String, String>,
    pub settings: Map<String, Value>,
    pub expect: Expectations,
    shell: Option<String>,
    write: Option<FileText>,
    read: Option<String>,
    edited: Option<FileText>,
    /// What the agent wrote during the turn.
    stop: Option<BTreeMap<String, String>>,
    session_start: bool,
    prompt: Option<String>,
    status: bool,
    tool: Option<ToolCall>,
    command: Option<Vec<String>>,
    /// Fields of Claude Code's hook JSON: laid over those of the event, or an event by themselves.
    hook: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FileText {
    path: String,
    content: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ToolCall {
    pub name: String,
    #[serde(default)]
    pub input: Map<String, Value>,
}

/// What makes the plugin run.
pub(super) enum Trigger<'a> {
    /// The JSON that Claude Code would send, so that `event.raw` and `when.fields` see the real shape.
    Hook(Value),
    Status,
    Tool(&'a ToolCall),
    Command(&'a [String]),
}

pub(super) fn parse(file: &TomlFile) -> Result<Vec<Case>> {
    file.check_format(FORMAT)?;
    let cases = file.parse::<CaseFile>()?.case;
    for (index, case) in cases.iter().enumerate() {
        case.check().map_err(|message| file.error_at(&["case", &index.to_string()], message))?;
    }
    Ok(cases)
}

impl Case {
    fn check(&self) -> Result<(), String> {
        let name = &self.name;
        if name.trim().is_empty() {
            return Err("a case needs a `name`".into());
        }
        self.trigger(Path::new("/"))?;
        if self.expect == Expectations::default() {
            return Err(format!("`{name}` expects nothing, so it could not fail: add a key under `expect`"));
        }

        let listed = self.files.keys().chain(self.expect.files.keys());
        match listed.chain(self.changed_files().map(|(path, _)| path)).find(|path| !stays_inside(path)) {
            Some(path) => {
                Err(format!("`{path}` is not inside the project: write a relative path without `..`"))
            }
            None => Ok(()),
        }
    }

    /// What the agent has written by the time of the event.
    pub fn changed_files(&self) -> impl Iterator<Item = (&String, &String)> {
        self.edited.iter().map(|file| (&file.path, &file.content)).chain(self.stop.iter().flatten())
    }

    pub fn trigger(&self, root: &Path) -> Result<Trigger<'_>, String> {
        let hook = |event: &str, mut payload: Value| {
            payload["hook_event_name"] = event.into();
            payload["session_id"] = SESSION.into();
            payload["cwd"] = path_text(root).into();
            for (key, value) in &self.hook {
                payload[key] = value.clone();
            }
            Trigger::Hook(payload)
        };
        let call =
            |event, tool: &str, input: Value| hook(event, json!({ "tool_name": tool, "tool_input": input }));
        let absolute = |path: &str| path_text(&root.join(path));
        let written = |file: &FileText| json!({ "file_path": absolute(&file.path), "content": file.content });
        let given = [
            self.shell.as_ref().map(|line| call("PreToolUse", "Bash", json!({ "command": line }))),
            self.write.as_ref().map(|file| call("PreToolUse", "Write", written(file))),
            self.read.as_ref().map(|path| call("PreToolUse", "Read", json!({ "file_path": absolute(path) }))),
            self.edited.as_ref().map(|file| call("PostToolUse", "Write", written(file))),
            self.stop.is_some().then(|| hook("Stop", json!({ "stop_hook_active": false }))),
            self.session_start.then(|| hook("SessionStart", json!({ "source": "startup" }))),
            self.prompt.as_ref().map(|text| hook("UserPromptSubmit", json!({ "prompt": text }))),
            self.status.then_some(Trigger::Status),
            self.tool.as_ref().map(Trigger::Tool),
            self.command.as_deref().map(Trigger::Command),
        ];
        let mut given = given.into_iter().flatten();
        match (given.next(), given.next()) {
            (Some(Trigger::Hook(payload)), None) => Ok(Trigger::Hook(payload)),
            (Some(trigger), None) if self.hook.is_empty() => Ok(trigger),
            (Some(_), None) => Err("`hook` does not go with `status`, `tool` or `command`".into()),
            (None, _) if self.hook.contains_key("hook_event_name") => Ok(hook("", json!({}))),
            _ => Err(format!("`{}` needs exactly one event, of: {EVENT_KEYS}", self.name)),
        }
    }
}
