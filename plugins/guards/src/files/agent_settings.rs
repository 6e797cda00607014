//! Which changes to an agent's settings leave its hooks and permissions alone.

use serde_json::{Map, Value};
use tenter_sdk::paths::Place;

use crate::words::{listed, pieces};

/// A key with one of these words decides what runs or what may, or names a program that runs unguarded.
const DECIDING: &str = "hook hooks permission permissions allow allowed deny denied trust sandbox approval approve accept \
    mcp mcpjson plugin plugins marketplace marketplaces extensions tools security policy admin dangerous bypass yolo \
    helper refresh export command shell directories managed excludes mode agent";
/// These decide which programs, config or servers the agent and its hooks use.
const DECIDING_VARIABLES: &str =
    "path home xdg tenter claude gemini anthropic ld dyld shell bash env node git ci proxy tmpdir kubeconfig";

pub fn change_is_harmless(place: &Place, before: &str, after: &str) -> bool {
    let path = place.real.to_ascii_lowercase();
    let is_settings = ["/.claude/settings.json", "/.claude/settings.local.json", "/.gemini/settings.json"]
        .iter()
        .any(|end| path.ends_with(end));
    let parse = |text: &str| match text.trim_start_matches('\u{feff}').trim() {
        "" => Some(Map::new()),
        text => serde_json::from_str(text).ok(),
    };
    is_settings
        && !after.trim().is_empty()
        && parse(before).zip(parse(after)).is_some_and(|(old, new)| differ_harmlessly(&old, &new, DECIDING))
}

fn differ_harmlessly(old: &Map<String, Value>, new: &Map<String, Value>, deciding: &str) -> bool {
    let empty = Map::new();
    old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key)).all(|key| {
        let [was, is] = [old, new].map(|side| side.get(key).and_then(Value::as_object).unwrap_or(&empty));
        let words = pieces(key);
        // Such variables as CLAUDE_CODE_MAX_OUTPUT_TOKENS only tune the model.
        let only_tunes = words.iter().any(|word| listed("tokens telemetry model timeout", word));
        (only_tunes || key == "editorMode" || !words.iter().any(|word| listed(deciding, word)))
            && differ_harmlessly(was, is, if key == "env" { DECIDING_VARIABLES } else { DECIDING })
    })
}
