//! Decides which tools run, in which folders and on which files.

use std::collections::{BTreeMap, BTreeSet};

use tenter_sdk::changes::ChangedFile;
use tenter_sdk::process::Command;
use tenter_sdk::{Finding, Result, files};

use crate::folders::{self, ancestors, exists, file_name, join, parent};
use crate::settings::{Home, Language, Moment, Settings, Stage, Step};
use crate::tools::Tool;
use crate::{adoption, recorded};

/// One step, or one recorded command, in one folder.
#[derive(Clone, Default)]
pub struct Job<'a> {
    pub step: String,
    pub stage: Stage,
    /// In seconds.
    pub timeout: Option<u64>,
    /// The first that is installed runs.
    pub tools: Vec<Tool>,
    pub folder: String,
    /// The touched source files that still exist.
    pub files: Vec<String>,
    pub language: Option<&'a Language>,
    /// Globs for the files that its result depends on.
    pub inputs: Vec<String>,
    /// It changes files, so at the gate it runs on a throwaway view.
    pub fixes: bool,
    pub holds_old_failures: bool,
    /// It is a later part of this step, and runs only if an old failure has stopped that.
    pub after: Option<String>,
    /// What must run before it, on the project as it was too.
    pub builds: Vec<Job<'a>>,
}

/// The jobs for these changes, and a finding for each file that belongs to no project.
pub fn jobs<'a>(
    settings: &Settings,
    language: &'a Language,
    moment: Moment,
    changed: &[ChangedFile],
) -> Result<(Vec<Job<'a>>, Vec<Finding>)> {
    if !language.enabled {
        return Ok(Default::default());
    }
    let mut by_folder: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for file in relevant(language, changed)? {
        // A deleted file, a manifest or a data file adds no source, but still brings in its project.
        let sources = by_folder.entry(parent(&file.path)).or_default();
        if !file.deleted && language.is_source(&file.path) {
            sources.push(file.path.clone());
        }
    }

    let mut jobs = Vec::new();
    let mut homeless: BTreeSet<&String> = BTreeSet::new();
    let mut workspaces: BTreeMap<String, String> = BTreeMap::new();
    for (name, step) in
        language.steps.iter().filter(|(_, step)| step.enabled != Some(false) && step.on.contains(&moment))
    {
        let tools = step_tools(settings, step)?;
        let mut planned: BTreeMap<String, Job> = BTreeMap::new();
        for (folder, sources) in &by_folder {
            let Some((tools, mut folder)) = choose(settings, language, step, &tools, folder, moment)? else {
                homeless.extend(sources.iter().filter(|_| home(language, folder).is_none()));
                continue;
            };
            if let (Moment::Gate, Some(command)) = (moment, &language.workspace) {
                let root = workspaces.entry(folder.clone()).or_insert_with(|| workspace(command, &folder));
                folder = String::clone(root);
            }
            let lacks_code = tools.first().is_some_and(|tool| tool.takes("roots"))
                && !changed.iter().any(|file| language.is_source(&file.path));
            if lacks_code || (moment == Moment::Gate && recorded::replaces(settings, language, name, &folder))
            {
                continue;
            }
            let (step, stage, timeout, inputs) =
                (name.clone(), step.stage, step.timeout, settings.all_but_prose());
            let job = Job {
                step,
                stage,
                timeout,
                tools,
                folder,
                language: Some(language),
                inputs,
                ..Job::default()
            };
            planned.entry(job.folder.clone()).or_insert(job).files.extend(sources.iter().cloned());
        }
        jobs.extend(planned.into_values().flat_map(batches));
    }

    let manifests = language.manifests.join(" or ");
    let message = format!("Not built or linted: there is no {manifests} in its folder or above it.");
    Ok((
        jobs,
        homeless.into_iter().map(|path| Finding::skipped("no-manifest", &message).file(path)).collect(),
    ))
}

/// Every language is offered the data files, which count only inside one of its projects.
fn relevant<'a>(language: &Language, changed: &'a [ChangedFile]) -> Result<Vec<&'a ChangedFile>> {
    let is_own = |file: &&ChangedFile| language.manifests.is_empty() || language.is_source(&file.path);
    let (mut own, data): (Vec<_>, Vec<_>) = changed.iter().partition(is_own);
    if !data.is_empty() {
        let sources = language.sources()?;
        let has_sources = |project| sources.iter().any(|path| folders::contains(project, path));
        own.extend(
            data.into_iter()
                .filter(|file| nearest_project(language, parent(&file.path)).is_some_and(has_sources)),
        );
    }
    Ok(own)
}

pub fn step_tools(settings: &Settings, step: &Step) -> Result<Vec<Tool>> {
    step.tools.as_ref().unwrap_or(&step.choices).iter().map(|name| settings.tool(name)).collect()
}

/// The tools that serve a step for the files in `folder`, and where they run. The nearest config decides.
pub fn choose(
    settings: &Settings,
    language: &Language,
    step: &Step,
    tools: &[Tool],
    folder: &str,
    moment: Moment,
) -> Result<Option<(Vec<Tool>, String)>> {
    let reach = if language.home == Home::Folder { 1 } else { usize::MAX };
    if let Some((tools, folder)) = adoption::configured(settings, tools, folder, reach)? {
        return Ok(Some((adoption::as_launched(settings, tools, folder)?, folder.to_owned())));
    }
    // A formatter needs no project.
    let mut home = home(language, folder).or((step.stage == Stage::Format).then_some(""));
    if step.stage == Stage::Test {
        let tested = homes_with_tests(language)?;
        home = ancestors(folder).find(|ancestor| tested.contains(*ancestor)).or(home);
    }
    let Some(home) = home else { return Ok(None) };
    let tools = adoption::unconfigured(settings, language, step, tools, home, moment)?;
    Ok(Some((adoption::as_launched(settings, tools, home)?, home.to_owned()))
        .filter(|(tools, _)| !tools.is_empty()))
}

fn homes_with_tests(language: &Language) -> Result<&BTreeSet<String>> {
    if let Some(known) = language.homes_with_tests.get() {
        return Ok(known);
    }
    let tests = language.tests.as_deref().map(files::find).transpose()?.unwrap_or_default();
    let folders: BTreeSet<&str> = tests.iter().map(|path| parent(path)).collect();
    let homes = folders.into_iter().filter_map(|folder| home(language, folder)).map(String::from);
    Ok(language.homes_with_tests.get_or_init(|| homes.collect()))
}

pub fn nearest_project<'a>(language: &Language, folder: &'a str) -> Option<&'a str> {
    let mut possible = ancestors(folder)
        .filter(|ancestor| !language.never_home.iter().any(|name| name == file_name(ancestor)));
    possible.find(|ancestor| language.manifests.iter().any(|name| exists(&join(ancestor, name))))
}

fn home<'a>(language: &Language, folder: &'a str) -> Option<&'a str> {
    let nearest = nearest_project(language, folder);
    match language.home {
        Home::Manifest => nearest,
        Home::ManifestOrRoot => nearest.or(Some("")),
        Home::Folder => exists(folder).then_some(folder),
    }
}

/// If the command fails, the steps run in `folder`, where they fail too and say why.
fn workspace(command: &str, folder: &str) -> String {
    let command = Command { folder: folders::working(folder).map(str::to_owned), ..Command::new(command) };
    let output = command.run().ok().filter(|output| output.success());
    let manifest = output.and_then(|output| folders::locate(output.stdout_text().trim(), folder, &|_| false));
    manifest.as_deref().map_or(folder, parent).to_owned()
}

/// Splits a job whose tool cannot take all of the files at once, and drops one with none to give.
fn batches(job: Job) -> Vec<Job> {
    let Some(tool) = job.tools.first() else { return Vec::new() };
    if !tool.works_on_files() {
        return vec![job];
    }
    // Deleting a file can break its callers, which only a tool that is given whole folders sees.
    if tool.takes("roots") {
        return vec![job];
    }
    let mut batches: Vec<Vec<String>> = Vec::new();
    let mut occurrences: BTreeMap<&str, usize> = BTreeMap::new();
    for path in &job.files {
        let index = if tool.filter {
            batches.len()
        } else if tool.distinct_names {
            *occurrences.entry(file_name(path)).and_modify(|count| *count += 1).or_default()
        } else {
            0
        };
        match batches.get_mut(index) {
            Some(batch) => batch.push(path.clone()),
            None => batches.push(vec![path.clone()]),
        }
    }
    batches.into_iter().map(|files| Job { files, ..job.clone() }).collect()
}
