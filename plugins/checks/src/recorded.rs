//! The project's own commands, as `[settings.checks.project]` records them.

use serde::Deserialize;
use serde_json::{Map, Value};
use tenter_sdk::changes::ChangedFile;
use tenter_sdk::snapshots::{self, Moment};
use tenter_sdk::{Result, process};

use crate::folders::{ancestors, contains, parent, working};
use crate::plan::{self, Job};
use crate::settings::{Language, Settings, Stage, unknown};
use crate::tools::{RECORDED_PREFIX, Tool};

const TASK_RUNNERS: [&str; 4] = ["make", "just", "mise", "task"];

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Recorded {
    #[serde(default)]
    folder: String,
    /// Each is `LANGUAGE.STEP`.
    #[serde(default)]
    replaces: Vec<String>,
    stage: Option<Stage>,
    files: Option<Vec<String>>,
    #[serde(default)]
    fixes: bool,
    old_failures: Option<String>,
    after: Option<String>,
    enabled: Option<bool>,
    timeout: Option<u64>,
    /// The keys that a tool has too.
    #[serde(flatten)]
    tool: Map<String, Value>,
}

impl Recorded {
    fn folder(&self) -> &str {
        Some(self.folder.trim_start_matches("./").trim_end_matches('/'))
            .filter(|folder| *folder != ".")
            .unwrap_or_default()
    }

    fn words(&self) -> Vec<&str> {
        self.tool
            .get("run")
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect()
    }

    fn languages<'a>(&self, settings: &'a Settings) -> Result<Vec<&'a Language>> {
        let language = |entry: &String| {
            let (name, step) = entry.split_once('.').unwrap_or((entry, ""));
            let language = settings
                .languages
                .get(name)
                .ok_or_else(|| unknown("languages", name, settings.languages.keys()))?;
            let wrong_step = || unknown(&format!("languages.{name}.steps"), step, language.steps.keys());
            language.steps.contains_key(step).then_some(language).ok_or_else(wrong_step)
        };
        self.replaces.iter().map(language).collect()
    }

    /// Whether it may check a source file of a language that no step knows.
    pub fn may_check(&self, name: &str, path: &str) -> bool {
        let is_for_any_language = self.replaces.is_empty()
            || self.words().first().is_some_and(|program| TASK_RUNNERS.contains(program));
        self.enabled != Some(false)
            && contains(self.folder(), path)
            && self.stage(name) != Stage::Check
            && is_for_any_language
    }

    fn stage(&self, name: &str) -> Stage {
        let has_word =
            |word: &str| name.split(['-', '_', ':']).any(|part| part.trim_end_matches('s') == word);
        let by_name =
            [("test", Stage::Test), ("build", Stage::Build)].into_iter().find(|(word, _)| has_word(word));
        self.stage.or(by_name.map(|(_, stage)| stage)).unwrap_or_default()
    }

    fn tool(&self, settings: &Settings, name: &str) -> Result<Tool> {
        let mut tool =
            settings.inheriting(&[&self.tool, settings.table("project")?], &format!("project.{name}"))?;
        let line = self.words().into_iter().filter(|word| *word != "{files}").collect::<Vec<_>>().join(" ");
        // Another tool would run a part of the tests without this command's own options.
        let keeps_the_tests = |word: &&str| ["-v", "./...", "-cover", "-race", "-count=1"].contains(word);
        if self.tool.contains_key("env") || !self.words().iter().skip(2).all(keeps_the_tests) {
            tool.select_with = None;
        }
        // What it inherits about a runner comes first, and any command can lack a program.
        let general = settings.tool("project")?;
        tool.missing = Some(tool.missing.into_iter().chain(general.missing).collect::<Vec<_>>().join("|"));
        tool.program = self.words().first().map(|word| format!("`{word}`"));
        (tool.name, tool.label) = (
            format!("{RECORDED_PREFIX}{name}"),
            format!("`{}`", line.trim_end_matches(" --").replace(',', " ")),
        );
        Ok(tool)
    }
}

/// Whether a recorded command stands for this step in this folder. One whose program is missing does not.
pub fn replaces(settings: &Settings, language: &Language, step: &str, folder: &str) -> bool {
    // The config's own choice of tools wins.
    if language.steps.get(step).is_some_and(|step| step.tools.is_some()) {
        return false;
    }
    let wanted = format!("{}.{step}", language.name);
    settings.project.iter().any(|(name, recorded)| {
        let reach = if language.separate_projects { 1 } else { usize::MAX };
        recorded.enabled != Some(false)
            && recorded.replaces.contains(&wanted)
            && ancestors(folder).take(reach).any(|place| place == recorded.folder())
            && process::locate(&format!("{RECORDED_PREFIX}{name}"), working(recorded.folder()))
                .is_ok_and(|program| program.is_some())
    })
}

pub fn jobs<'a>(settings: &'a Settings, changed: &[ChangedFile]) -> Result<Vec<Job<'a>>> {
    let mut jobs = Vec::new();
    for (name, recorded) in settings.project.iter().filter(|(_, recorded)| recorded.enabled != Some(false)) {
        let (languages, folder) = (recorded.languages(settings)?, recorded.folder());
        // Switching a step off has always meant that it does not run.
        let is_off = |(entry, language): (&String, &&Language)| {
            let step = entry.split_once('.').and_then(|(_, step)| language.steps.get(step));
            !language.enabled || step.is_some_and(|step| step.enabled == Some(false) || step.tools.is_some())
        };
        if !languages.is_empty() && recorded.replaces.iter().zip(&languages).all(is_off) {
            continue;
        }
        let is_anothers = |path: &str| {
            let owner = settings.languages.values().find(|language| language.is_source(path));
            let is_own = |language: &&Language| {
                let is_apart = language.separate_projects
                    && language.workspace.is_none()
                    && plan::nearest_project(language, parent(path)) != Some(folder);
                language.is_source(path) && !is_apart
            };
            // Scripts are run by tests in any language.
            !languages.is_empty()
                && owner.is_some_and(|owner| !owner.manifests.is_empty())
                && !languages.iter().any(is_own)
        };
        let touched: Vec<_> =
            changed.iter().filter(|file| contains(folder, &file.path) && !is_anothers(&file.path)).collect();
        let inputs = recorded.files.clone().unwrap_or_else(|| settings.all_but_prose());
        if touched.is_empty()
            || snapshots::fingerprint(Moment::Start, &inputs)?
                == snapshots::fingerprint(Moment::Now, &inputs)?
        {
            continue;
        }

        let tool = recorded.tool(settings, name)?;
        let language = languages.first().copied();
        let is_given = |file: &&&ChangedFile| {
            !file.deleted && language.is_none_or(|language| language.is_source(&file.path))
        };
        let files: Vec<_> = touched.iter().filter(is_given).map(|file| file.path.clone()).collect();
        let step_timeout = recorded
            .replaces
            .first()
            .zip(language)
            .and_then(|(entry, language)| language.steps.get(entry.split_once('.')?.1)?.timeout);
        if !tool.works_on_files() || !files.is_empty() {
            jobs.push(Job {
                step: name.clone(),
                stage: recorded.stage(name),
                timeout: recorded.timeout.or(step_timeout),
                tools: vec![tool],
                folder: folder.into(),
                files,
                language,
                inputs,
                fixes: recorded.fixes,
                holds_old_failures: recorded.old_failures.as_deref() == Some("hold"),
                after: recorded.after.clone(),
                builds: Vec::new(),
            });
        }
    }
    let builds: Vec<_> = jobs.iter().filter(|job| job.stage == Stage::Build).cloned().collect();
    jobs.iter_mut().filter(|job| job.stage != Stage::Build).for_each(|job| job.builds.clone_from(&builds));
    Ok(jobs)
}
