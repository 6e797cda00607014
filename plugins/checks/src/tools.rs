//! How to call each tool, and how to read what it prints. The host takes the command from the same table.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};
use tenter_sdk::Result;

use crate::settings::{Settings, unknown};

/// How many tables `like` may lead through, in case the config makes it go round in a circle.
const MOST_INHERITED: usize = 32;
/// Only the host reads these. `slots` is what release 0.1.0 had in place of reading the arguments.
const HOSTS_KEYS: [&str; 7] = ["like", "on", "search", "pass-env", "writes", "network", "slots"];
/// As for the host, their entries add up along `like`.
const MERGED_KEYS: [&str; 4] = ["env", "options", "leading-options", "slot-types"];

/// Starts the name under which the host grants a recorded command.
pub const RECORDED_PREFIX: &str = "project.";

/// File names or globs, each with a pattern that its content must match.
pub type Signs = BTreeMap<String, String>;

/// docs/languages.md explains each key.
#[derive(Deserialize, Default, Clone)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Tool {
    /// What the host calls its command.
    #[serde(skip)]
    pub name: String,
    /// The project has shown no sign of using it.
    #[serde(skip)]
    pub is_unadopted: bool,
    /// For a recorded command, whose label is its whole line.
    #[serde(skip)]
    pub program: Option<String>,
    pub label: String,
    pub install: String,
    pub dependencies: Option<String>,

    run: Vec<Value>,
    env: BTreeMap<String, String>,
    options: BTreeMap<String, Vec<String>>,
    leading_options: BTreeMap<String, Vec<String>>,
    without_options: Vec<String>,
    slot_types: BTreeMap<String, String>,

    pub when: Signs,
    pub workspace_when: Signs,
    pub only_with: Signs,
    pub unless: Signs,
    pub mentioned: Option<String>,
    pub idle_if_mentioned: Option<String>,
    pub needs_config: bool,
    pub fallback: bool,
    pub instead: BTreeMap<String, String>,

    pub filter: bool,
    pub distinct_names: bool,
    pub stands_for: Option<String>,
    pub select_with: Option<String>,
    pub first: Option<String>,

    pub ok: Vec<i32>,
    pub missing: Option<String>,
    pub nothing_to_do: Option<String>,
    pub aborts: Option<String>,
    /// None for output of any kind.
    pub findings: Option<Vec<NamedOrOwn>>,
    pub coverage: Option<CoverageSource>,
}

#[derive(Deserialize, Clone)]
#[serde(untagged)]
pub enum NamedOrOwn {
    Named(String),
    Own(Box<Entry>),
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Parser {
    #[serde(skip)]
    pub name: String,
    /// It can be tried on the output of any command.
    pub general: bool,
    /// Text without which it finds nothing, as patterns are slow.
    pub needs: String,
    pub entries: Vec<Entry>,
}

/// Reads findings from text by `pattern`, or else from JSON by pointers.
#[derive(Deserialize, Default, Clone)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Entry {
    pub pattern: Option<String>,
    /// For a tool that names each file once: a pattern whose last match before a finding is its path.
    pub heading: Option<String>,
    /// The message, for a tool that prints none.
    pub text: Option<String>,
    pub fix: Option<String>,
    pub lint: bool,
    pub test: bool,
    /// In the job's output folder. Without it, the JSON is on standard output.
    pub file: Option<String>,
    pub each: Vec<String>,
    pub only: Map<String, Value>,
    pub path: Option<String>,
    pub line: Option<String>,
    pub first_line: Option<u32>,
    pub rule: Option<String>,
    pub message: Vec<String>,
}

#[derive(Deserialize, Clone)]
#[serde(deny_unknown_fields)]
pub struct CoverageSource {
    pub format: CoverageFormat,
    /// In the job's output folder.
    pub file: String,
    /// A command that writes `file` after the tests.
    pub report: Option<String>,
    #[serde(default)]
    pub unloaded: Unloaded,
    /// Groups of options, or other tools, that measure. The first that is available is used.
    #[serde(default = "usual_ways")]
    pub ways: Vec<String>,
    pub unavailable: Option<String>,
    #[serde(default)]
    pub install: String,
    /// Signs that the project says itself what is measured.
    #[serde(default)]
    pub scoped: Signs,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "kebab-case")]
pub enum CoverageFormat {
    Lcov,
    Go,
}

/// What a tool's report does with files that no test loads.
#[derive(Deserialize, Default, Clone, Copy)]
#[serde(rename_all = "kebab-case")]
pub enum Unloaded {
    #[default]
    Reported,
    Missing,
    MissingWithoutTests,
}

fn usual_ways() -> Vec<String> {
    vec!["pytest-cov".into(), "coverage".into()]
}

impl Settings {
    pub fn tool(&self, name: &str) -> Result<Tool> {
        let mut tool = self.inheriting(&[self.table(name)?], &format!("tools.{name}"))?;
        if tool.label.is_empty() {
            tool.label = name.into();
        }
        Ok(Tool { name: name.into(), ..tool })
    }

    pub fn table(&self, name: &str) -> Result<&Map<String, Value>> {
        self.tools.get(name).ok_or_else(|| unknown("tools", name, self.tools.keys()))
    }

    /// The earlier of the tables win, each before those that it is like. `key` is for messages.
    pub fn inheriting(&self, tables: &[&Map<String, Value>], key: &str) -> Result<Tool> {
        let mut waiting: Vec<_> = tables.iter().rev().copied().collect();
        let mut fields = Map::new();
        for _ in 0..MOST_INHERITED {
            let Some(table) = waiting.pop() else { break };
            for (key, value) in table {
                let had = fields.entry(key.clone()).or_insert_with(|| value.clone());
                if let (Value::Object(had), Value::Object(more), true) =
                    (had, value, MERGED_KEYS.contains(&key.as_str()))
                {
                    for (name, value) in more {
                        had.entry(name).or_insert_with(|| value.clone());
                    }
                }
            }
            let like = table
                .get("like")
                .map_or(&[][..], |like| like.as_array().map_or(std::slice::from_ref(like), Vec::as_slice));
            for name in like.iter().rev().filter_map(Value::as_str) {
                waiting.push(self.table(name)?);
            }
        }
        // TOML has no null, so `false` is how a tool drops what it inherits.
        fields.retain(|key, value| value.as_bool() != Some(false) && !HOSTS_KEYS.contains(&key.as_str()));
        let tool = serde_json::from_value(Value::Object(fields));
        Ok(tool.map_err(|error| format!("[settings.checks.{key}] is not valid: {error}"))?)
    }

    pub fn parser(&self, name: &str) -> Result<Parser> {
        let table = self.parsers.get(name).ok_or_else(|| unknown("parsers", name, self.parsers.keys()))?;
        let parser = Parser::deserialize(table)
            .map_err(|error| format!("[settings.checks.parsers.{name}] is not valid: {error}"))?;
        Ok(Parser { name: name.into(), ..parser })
    }

    pub fn general_parsers(&self) -> Result<Vec<Parser>> {
        self.parsers
            .iter()
            .filter(|(_, table)| table["general"] == true)
            .map(|(name, _)| self.parser(name))
            .collect()
    }
}

impl Tool {
    /// For a finding that has no rule of its own.
    pub fn rule(&self) -> &str {
        self.name.trim_start_matches(RECORDED_PREFIX)
    }

    pub fn is_recorded(&self) -> bool {
        self.name.starts_with(RECORDED_PREFIX)
    }

    pub fn has_option(&self, name: &str) -> bool {
        (self.options.contains_key(name) || self.leading_options.contains_key(name))
            && !self.without_options.iter().any(|dropped| dropped == name)
    }

    /// The slots in its arguments and variables, with these groups of options.
    pub fn slots(&self, options: &[String]) -> Vec<&str> {
        let groups = options
            .iter()
            .flat_map(|name| [self.options.get(name), self.leading_options.get(name)])
            .flatten();
        let templates = groups.flatten().chain(self.env.values()).map(String::as_str);
        let templates: Vec<_> = templates.chain(self.run.iter().filter_map(Value::as_str)).collect();
        let is_used =
            |slot: &&String| templates.iter().any(|template| template.contains(&format!("{{{slot}}}")));
        self.slot_types.keys().filter(is_used).map(String::as_str).collect()
    }

    pub fn takes(&self, slot: &str) -> bool {
        self.slots(&["always".into()]).contains(&slot)
    }

    /// As against on the whole project.
    pub fn works_on_files(&self) -> bool {
        self.filter || ["files", "folders", "roots"].iter().any(|slot| self.takes(slot))
    }

    pub fn can_select(&self) -> bool {
        self.has_option("select") || self.select_with.is_some()
    }
}
