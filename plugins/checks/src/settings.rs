//! The settings, which also describe each language and its tools.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use regex_lite::{Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::{Map, Value};
use tenter_sdk::{Result, files};

#[derive(Deserialize)]
pub struct Settings {
    pub preset: Preset,
    lint: Option<LintScope>,
    pub coverage: CoverageSettings,
    pub languages: BTreeMap<String, Language>,
    /// Left as JSON until one is needed, so that `like` can be resolved.
    tools: BTreeMap<String, Map<String, Value>>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    Adopt,
    Standard,
    Strict,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum LintScope {
    ChangedLines,
    ChangedFiles,
}

#[derive(Deserialize)]
pub struct CoverageSettings {
    pub total: Option<f64>,
    pub changed: Option<f64>,
    pub ratchet: bool,
    pub exclude: Vec<String>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Language {
    #[serde(default = "yes")]
    pub enabled: bool,
    pub extensions: Vec<String>,
    pub manifests: Vec<String>,
    pub home: Home,
    /// Names of folders whose manifest does not make them a project.
    pub never_home: Vec<String>,
    /// A glob for test files. With it, a project that has none is tested by the project around it.
    pub tests: Option<String>,
    #[serde(skip)]
    pub homes_with_tests: OnceCell<BTreeSet<String>>,
    /// A command that prints the manifest of the workspace that holds its working folder.
    pub workspace: Option<String>,
    /// Files whose change makes a cached result stale.
    pub configs: Vec<String>,
    pub unmeasured_files: Option<String>,
    /// Coverage stops at the first match in a file.
    pub unmeasured_from: Option<String>,
    pub values: BTreeMap<String, ManifestValue>,
    pub steps: BTreeMap<String, Step>,
}

/// Where the tools for a file run, unless a tool's own config is found.
#[derive(Deserialize, Default, Clone, Copy, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Home {
    Manifest,
    #[default]
    ManifestOrRoot,
    Folder,
}

/// The first group of `pattern` in the nearest `file` that has it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ManifestValue {
    pub file: String,
    pub pattern: String,
    #[serde(default)]
    pub default: String,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    #[serde(default = "yes")]
    pub enabled: bool,
    pub on: Vec<Moment>,
    pub stage: Stage,
    /// Alternatives, the preferred one first.
    pub tools: Vec<String>,
    /// In seconds.
    pub timeout: Option<u64>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Moment {
    Edit,
    Gate,
}

#[derive(Deserialize, Default, Clone, Copy, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    Fix,
    Format,
    Build,
    #[default]
    Check,
    Test,
}

/// How to call the command of the same name, and how to read what it prints.
#[derive(Deserialize, Default, Clone)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Tool {
    #[serde(skip)]
    pub name: String,
    pub label: String,
    pub install: String,
    /// Files, each with a pattern for its content, that show that the project uses this tool.
    pub when: BTreeMap<String, String>,
    /// Also used when no `when` of the step holds.
    pub fallback: bool,
    pub slots: Vec<String>,
    /// Takes one file on standard input and prints its replacement.
    pub filter: bool,
    /// Cannot take two files of one name in one run.
    pub distinct_names: bool,
    /// Exit statuses besides 0 that are not failures.
    pub ok: Vec<i32>,
    pub missing: Option<String>,
    pub nothing_to_do: Option<String>,
    pub findings: Vec<Parser>,
    pub coverage: Option<CoverageSource>,
}

/// Reads findings from text by `pattern`, or else from JSON by pointers.
#[derive(Deserialize, Default, Clone)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct Parser {
    pub pattern: Option<String>,
    /// The message, for a tool that prints none.
    pub text: Option<String>,
    pub fix: Option<String>,
    pub lint: bool,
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
    /// A command that writes `file` after the tests, given every source file.
    pub report: Option<String>,
    #[serde(default)]
    pub unloaded: Unloaded,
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

fn yes() -> bool {
    true
}

impl Settings {
    pub fn load() -> Result<Self> {
        let settings: Self = tenter_sdk::settings::get()
            .map_err(|error| format!("[settings.checks] in the config is not valid: {error}"))?;
        // The config is laid over the defaults, so a misspelt name shows as an entry with no content.
        for (name, language) in &settings.languages {
            if language.extensions.is_empty() {
                let real = settings.languages.iter().filter(|(_, other)| !other.extensions.is_empty());
                return Err(unknown("languages", name, real.map(|(name, _)| name)));
            }
            if let Some((step, _)) = language.steps.iter().find(|(_, step)| step.on.is_empty()) {
                let real = language.steps.iter().filter(|(_, other)| !other.on.is_empty());
                return Err(unknown(&format!("languages.{name}.steps"), step, real.map(|(name, _)| name)));
            }
        }
        Ok(settings)
    }

    pub fn tool(&self, name: &str) -> Result<Tool> {
        let mut fields = Map::new();
        let mut next = Some(name.to_owned());
        // Bounded, in case the config makes `like` go round in a circle.
        for _ in 0..self.tools.len() {
            let Some(current) = next else { break };
            let own =
                self.tools.get(&current).ok_or_else(|| unknown("tools", &current, self.tools.keys()))?;
            for (key, value) in own {
                fields.entry(key.clone()).or_insert_with(|| value.clone());
            }
            next = fields.remove("like").and_then(|like| like.as_str().map(str::to_owned));
        }
        // TOML has no null, so `false` is how a tool drops what it inherits.
        fields.retain(|_, value| value.as_bool() != Some(false));
        fields.entry("label").or_insert_with(|| Value::from(name));
        let tool: Tool = serde_json::from_value(Value::Object(fields))
            .map_err(|error| format!("[settings.checks.tools.{name}] is not valid: {error}"))?;
        Ok(Tool { name: name.to_owned(), ..tool })
    }

    pub fn lints_changed_lines_only(&self) -> bool {
        self.lint.map_or(self.preset == Preset::Adopt, |scope| scope == LintScope::ChangedLines)
    }
}

impl Language {
    pub fn sources(&self) -> Result<Vec<String>> {
        Ok(files::find(&format!("**/*.{{{}}}", self.extensions.join(",")))?)
    }

    pub fn is_source(&self, path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(_, ending)| self.extensions.iter().any(|known| known == ending))
    }
}

impl Tool {
    pub fn takes(&self, slot: &str) -> bool {
        self.slots.iter().any(|name| name == slot)
    }
}

fn unknown<'a>(table: &str, name: &str, known: impl Iterator<Item = &'a String>) -> tenter_sdk::Error {
    let known: Vec<_> = known.map(String::as_str).collect();
    format!("[settings.checks.{table}] has nothing called `{name}`. Use one of: {}.", known.join(", ")).into()
}

/// `^` and `$` match at each line.
pub fn regex(pattern: &str) -> Result<Regex> {
    let built = RegexBuilder::new(pattern).multi_line(true).build();
    Ok(built.map_err(|error| format!("the pattern `{pattern}` is not valid: {error}"))?)
}

pub fn matches(pattern: Option<&str>, text: &str) -> Result<bool> {
    pattern.map_or(Ok(false), |pattern| Ok(regex(pattern)?.is_match(text)))
}
