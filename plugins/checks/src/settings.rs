//! The settings, which also describe each language.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use regex_lite::{Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::{Map, Value};
use tenter_sdk::{Result, files};

use crate::dependencies::Dependencies;
use crate::folders::extension;
use crate::recorded::Recorded;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    pub preset: Preset,
    lint: Option<LintScope>,
    pub coverage: CoverageSettings,
    pub languages: BTreeMap<String, Language>,
    /// The endings of source files that only a recorded command can check, by the language's name.
    pub other_languages: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub project: BTreeMap<String, Recorded>,
    #[serde(default, rename = "use")]
    pub used_tools: Vec<String>,
    pub patterns: Patterns,
    pub dependencies: BTreeMap<String, Dependencies>,
    /// These two are left as JSON until one is needed.
    pub tools: BTreeMap<String, Map<String, Value>>,
    pub parsers: BTreeMap<String, Value>,
    /// The text of the files that `patterns.chores` names, once it is needed.
    #[serde(skip)]
    pub chores: OnceCell<String>,
}

/// `plugin.d/project.toml` explains each.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Patterns {
    pub prose: Vec<String>,
    pub chores: Vec<String>,
    pub unmeasured_folders: String,
    pub tests: Vec<String>,
    pub switches_off: String,
    pub runner_settings: String,
    pub narrowing: String,
    pub missing_variable: String,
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
    #[serde(skip)]
    pub name: String,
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
    /// A pattern for the paths of test files.
    pub test_files: Option<String>,
    /// Its runner selects folders of tests, and not files.
    pub tests_by_folder: bool,
    /// A command for one project does not reach those in its subfolders.
    pub separate_projects: bool,
    #[serde(skip)]
    sources: OnceCell<Vec<String>>,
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
    /// With `true`, it runs although the project has adopted none of its tools.
    pub enabled: Option<bool>,
    pub on: Vec<Moment>,
    pub stage: Stage,
    /// Alternatives, the preferred one first. Those run that the project has adopted.
    pub choices: Vec<String>,
    /// The config's own list, in place of `choices`.
    pub tools: Option<Vec<String>>,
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

fn yes() -> bool {
    true
}

impl Settings {
    pub fn load() -> Result<Self> {
        let mut settings: Self = tenter_sdk::settings::get()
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
        settings.languages.iter_mut().for_each(|(name, language)| language.name.clone_from(name));
        Ok(settings)
    }

    /// Globs for all files but prose.
    pub fn all_but_prose(&self) -> Vec<String> {
        self.patterns.prose.iter().map(|glob| format!("!{glob}")).collect()
    }

    pub fn lints_changed_lines_only(&self) -> bool {
        self.lint.map_or(self.preset == Preset::Adopt, |scope| scope == LintScope::ChangedLines)
    }
}

impl Language {
    pub fn sources(&self) -> Result<&[String]> {
        if let Some(known) = self.sources.get() {
            return Ok(known);
        }
        let found = files::find(&format!("**/*.{{{}}}", self.extensions.join(",")))?;
        Ok(self.sources.get_or_init(|| found))
    }

    pub fn is_source(&self, path: &str) -> bool {
        self.extensions.iter().any(|known| known == extension(path))
    }

    /// None if its tests are not in files of their own.
    pub fn test_file_pattern(&self) -> Result<Option<Regex>> {
        self.test_files.as_deref().map(regex).transpose()
    }
}

pub fn unknown<'a>(table: &str, name: &str, known: impl Iterator<Item = &'a String>) -> tenter_sdk::Error {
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
