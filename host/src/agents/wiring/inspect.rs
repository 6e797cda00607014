//! Reading an agent's settings as the agent does, to tell whether tenter's hooks would run.

use std::path::Path;

use serde_json::Value;

use super::Site;
use crate::agents::AgentName;
use crate::agents::payload::text;
use crate::disk;
use crate::error::{Context, Error, Result};
use crate::event::EventKind;

/// Claude Code drops a whole file in which a key that it knows has the wrong type. These are the common ones.
const CLAUDE_TYPES: [(&str, &[&str]); 3] = [
    ("a string", &["model", "apiKeyHelper", "outputStyle", "language", "agent"]),
    ("true or false", &["disableAllHooks", "includeCoAuthoredBy", "enableAllProjectMcpServers"]),
    ("an object", &["hooks", "env", "permissions", "statusLine", "sandbox", "enabledPlugins", "attribution"]),
];

/// One settings file that its agent would load.
pub(crate) struct Settings {
    agent: AgentName,
    json: Value,
}

/// Whether a hook's entry runs `tenter hook`, in any form that tenter or a person may have written.
pub(super) fn calls_tenter(hook: &Value) -> bool {
    let mut words = shlex::split(text(hook, "command").unwrap_or_default()).unwrap_or_default();
    words.extend(crate::agents::payload::texts(hook, "args"));
    let is_tenter = |word: &str| word.rsplit('/').next() == Some("tenter");
    words.windows(2).any(
        |pair| matches!(pair, [program, hook] if is_tenter(program) && hook.trim_end_matches(';') == "hook"),
    )
}

impl Settings {
    /// A missing file is an empty one. An error says why the agent would ignore the file.
    pub fn read(agent: AgentName, path: &Path) -> Result<Self> {
        let text = disk::read_text(path)?.unwrap_or_default();
        let json = match text.trim_start_matches('\u{feff}').trim() {
            "" => Value::Object(serde_json::Map::new()),
            text => {
                serde_json::from_str(text).context(format_args!("{} is not valid JSON", path.display()))?
            }
        };
        let settings = Self { agent, json };
        settings.flaw().map_or(Ok(settings), |flaw| Err(Error::new(flaw).about(path.display())))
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
                "an object" => value.is_object(),
                _ => value.is_boolean(),
            };
            if let Some(key) = keys.iter().find(|key| self.json.get(key).is_some_and(|value| !fits(value))) {
                return Some(format!("`{key}` must be {expected}"));
            }
        }
        let sound_hook = |hook: &Value| match text(hook, "type") {
            Some("command") => {
                text(hook, "command").is_some() && hook.get("timeout").is_none_or(Value::is_number)
            }
            other => other.is_some(),
        };
        let sound_group = |group: &Value| {
            group.get("matcher").is_none_or(Value::is_string)
                && group["hooks"].as_array().is_some_and(|hooks| hooks.iter().all(sound_hook))
        };
        let groups = self.json["hooks"].get("PreToolUse")?;
        let sound = groups.as_array().is_some_and(|groups| groups.iter().all(sound_group));
        (!sound).then(|| "an entry of `hooks.PreToolUse` is malformed".into())
    }

    /// tenter's hook for this event, if it sees all such events and the agent waits for its answer.
    pub fn hook(&self, event: &str) -> Option<&Value> {
        let groups = self.json["hooks"][event].as_array()?.iter();
        let groups = groups.filter(|group| matches!(text(group, "matcher"), None | Some("" | "*" | ".*")));
        groups.filter_map(|group| group["hooks"].as_array()).flatten().find(|hook| {
            let weakened = ["if", "async", "asyncRewake", "once"]
                .iter()
                .any(|key| hook.get(key).is_some_and(|value| value != false));
            calls_tenter(hook) && !weakened
        })
    }

    pub fn guards(&self) -> bool {
        let mut events = self.agent.adapter().events().iter();
        events
            .find(|(_, kind)| *kind == EventKind::BeforeTool)
            .is_some_and(|(name, _)| self.hook(name).is_some())
    }

    /// The setting that turns hooks off, whichever file they are in.
    pub fn switch(&self) -> Option<&'static str> {
        (self.json["disableAllHooks"] == true).then_some("`disableAllHooks` is true")
    }
}

/// Why Claude Code would stop calling tenter once it loads this changed file.
pub(in crate::agents) fn hooks_off(changed: &Path, start_folder: &Path) -> Option<String> {
    let read = |path: &Path| Settings::read(AgentName::Claude, path);
    let settings = read(changed);
    if let Some(switch) = settings.as_ref().ok().and_then(Settings::switch) {
        return Some(switch.to_owned());
    }
    // What the file held before is gone. But this hook is running, so if no file calls it now, one did.
    let user = Site::user(AgentName::Claude, &std::env::home_dir()?);
    let sites = [Site::project(AgentName::Claude, start_folder), user];
    let is_changed = |site: &Site| disk::real_path(&site.hooks_file()) == disk::real_path(changed);
    if !sites.iter().any(is_changed) {
        return None;
    }
    let others =
        sites.iter().flat_map(|site| [(!is_changed(site)).then(|| site.hooks_file()), site.other_file()]);
    if others.flatten().any(|file| read(&file).is_ok_and(|other| other.guards())) {
        return None;
    }
    match settings {
        Ok(settings) => {
            let lost = ["PreToolUse", "PostToolUse", "Stop", "ConfigChange"]
                .into_iter()
                .find(|event| settings.hook(event).is_none());
            lost.map(|event| format!("tenter's {event} hook is removed or narrowed"))
        }
        Err(error) => {
            Some(format!("Claude Code would ignore the file and tenter's hooks in it: {}", error.message))
        }
    }
}
