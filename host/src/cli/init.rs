//! `tenter init`: a config, the agents' wiring, the default approvals and compiled code.

use std::path::Path;

use toml_edit::{DocumentMut, Item, Table, Value};

use super::console;
use crate::agents::AgentName;
use crate::agents::wiring::{self, AGENTS, FileChange, Finding, Plan, Site};
use crate::error::{Context, Error, Result};
use crate::event::EventKind;
use crate::folders::Folders;
use crate::grants::{Grant, approvals::Approvals, in_brief};
use crate::policy::{Candidate, Layers, Options};
use crate::project::Project;
use crate::sharing::lock::Scope;
use crate::workspace::{Workspace, locate};
use crate::{disk, runtime};

const DEFAULT_PRESET: &str = "adopt";
pub(super) const PRESETS: [&str; 3] = [DEFAULT_PRESET, "standard", "strict"];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Approve the built-in plugins' default grants without asking
    #[arg(long, short)]
    yes: bool,
    /// An agent to wire; may be given several times [default: those already wired, or else claude]
    #[arg(long = "agent", value_name = "NAME")]
    agents: Vec<AgentName>,
    /// The gate's bar for coverage and lint findings
    #[arg(long, value_name = "NAME", value_parser = PRESETS, conflicts_with = "user")]
    preset: Option<String>,
    /// Wire your own settings, so that the guards run in every project
    #[arg(long)]
    user: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<u8> {
    let (project, folders) = place(arguments.user)?;
    let base = if arguments.user { &folders.home } else { &project.config_folder };
    // A broken config is refused here, before anything is written.
    Workspace::open(project.clone(), folders.clone(), &Options::default())?;

    let mut plan = Plan::default();
    if !arguments.user {
        plan.changes.extend(config_change(&project.config_file(), arguments.preset.as_deref())?);
    }
    let sites = sites(&arguments, base);
    sites.iter().try_for_each(|site| plan.wire(site))?;
    let owner = Scope::new(&project, &folders, arguments.user).owner();
    plan.check(owner)?;

    let scope = Some(&project).filter(|_| !arguments.user);
    let defaults = unapproved_defaults(&project, &folders, arguments.user)?;
    for (candidate, grants) in &defaults {
        console::say(format_args!("The built-in plugin {} asks for approval:", candidate.manifest.name));
        console::say(in_brief(grants, &candidate.manifest.run));
    }
    if !defaults.is_empty() {
        console::say("`tenter plugin inspect NAME` shows each command in full.");
        console::confirm("Approve this, and set tenter up?", arguments.yes)?;
        Approvals::update(scope, &folders, |approvals| {
            for (candidate, grants) in &defaults {
                approvals.approve(&candidate.manifest.name, &candidate.publisher, grants);
            }
        })?;
    }
    for change in &plan.changes {
        console::say(change.apply(base, owner)?);
    }
    for path in &plan.kept {
        console::say(format_args!("Kept {}, which you have edited", path.display()));
    }

    let workspace = Workspace::open(project.clone(), folders.clone(), &Options::default())?;
    runtime::prepare_all(&workspace)?
        .iter()
        .for_each(|fault| console::warn(format_args!("warning: {fault}")));
    let labels: Vec<_> = sites.iter().map(Site::label).collect();
    let state = if plan.changes.is_empty() { "was already" } else { "is" };
    console::say(format_args!("tenter {state} set up for {}.", labels.join(", ")));
    sites.iter().filter_map(Site::step_for_user).for_each(console::say);
    report_what_is_left(&workspace, arguments.user);
    Ok(0)
}

/// The project to set up. For the user's settings, it is one that owes nothing to the current folder.
pub(super) fn place(for_user: bool) -> Result<(Project, Folders)> {
    let (project, folders) = locate()?;
    if for_user {
        return Ok((Project::find(None, &folders.config, &folders), folders));
    }
    if project.config_folder == folders.home {
        let error =
            Error::usage("the project here is your home folder, whose agent settings apply everywhere");
        return Err(error.hint("Run this in a project, or pass --user."));
    }
    Ok((project, folders))
}

fn sites(arguments: &Arguments, base: &Path) -> Vec<Site> {
    let site = |agent| if arguments.user { Site::user(agent, base) } else { Site::project(agent, base) };
    let is_wanted = |site: &Site| {
        if arguments.agents.is_empty() { site.is_wired() } else { arguments.agents.contains(&site.agent) }
    };
    let wanted: Vec<Site> = AGENTS.into_iter().map(site).filter(is_wanted).collect();
    if wanted.is_empty() { vec![site(AgentName::Claude)] } else { wanted }
}

pub(super) fn new_config(version: &str, preset: &str) -> String {
    format!(
        r#"# This project's policy for coding agents. `tenter status` shows what is on.
format = 1
min-version = "{version}"

[settings.checks]
# adopt: 80% of changed lines are covered, and lint findings on untouched lines do not block.
# standard: 80% of all lines too. strict: 90% of both.
preset = "{preset}"

# What the agent is told when it starts:
# [conventions]
# files = ["CONTRIBUTING.md"]

# A check of your own, after each "edit" or at the "stop" of a turn:
# [settings.commands.spelling]
# run = ["typos", "{{file}}"]
# files = ["**/*.md"]
# on = "edit"
"#
    )
}

fn config_change(path: &Path, preset: Option<&str>) -> Result<Option<FileChange>> {
    let content = match (disk::read_text(path)?, preset) {
        (None, _) => Some(new_config(crate::VERSION, preset.unwrap_or(DEFAULT_PRESET))),
        (Some(text), Some(preset)) => {
            with_preset(&text, preset).map_err(|error| error.about(path.display()))?
        }
        (Some(_), None) => None,
    };
    Ok(content.map(|content| FileChange { path: path.to_owned(), content: Some(content) }))
}

/// None if the config already has this preset.
fn with_preset(text: &str, preset: &str) -> Result<Option<String>> {
    let body = text.trim_start_matches('\u{feff}');
    let mut document = body.parse::<DocumentMut>().context("it is not valid TOML")?;
    let not_a_table = || Error::new("`settings.checks` must be a table");
    let mut item = document.as_item_mut();
    for key in ["settings", "checks"] {
        let mut table = Table::new();
        table.set_implicit(true);
        let new = if item.is_inline_table() {
            Item::Value(table.into_inline_table().into())
        } else {
            Item::Table(table)
        };
        item = item.as_table_like_mut().ok_or_else(not_a_table)?.entry(key).or_insert(new);
    }
    let present =
        item.as_table_like_mut().ok_or_else(not_a_table)?.entry("preset").or_insert(toml_edit::value(""));
    if present.as_str() == Some(preset) {
        return Ok(None);
    }
    let mut value = Value::from(preset);
    if let Some(old) = present.as_value() {
        value.decor_mut().clone_from(old.decor());
    }
    *present = Item::Value(value);

    // toml_edit drops carriage returns.
    let ending = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let mark = text.strip_suffix(body).unwrap_or_default();
    Ok(Some(format!("{mark}{}", document.to_string().replace("\r\n", "\n").replace('\n', ending))))
}

/// What the built-in plugins ask for with no config at all: a cloned config can add nothing to it.
fn unapproved_defaults(
    project: &Project,
    folders: &Folders,
    for_user: bool,
) -> Result<Vec<(Candidate, Vec<Grant>)>> {
    let mut layers = Layers::read(project, folders, &Options::default())?;
    (layers.project, layers.user) = Default::default();
    let given = [Some(project).filter(|_| !for_user), None].map(|scope| Approvals::read(scope, folders));
    // These run a project's own code, which needs a yes for that project.
    let is_for_one_project =
        |grant: &Grant| matches!(grant.event, EventKind::AfterTool | EventKind::Stop | EventKind::Command);

    let mut defaults = Vec::new();
    for candidate in Candidate::built_ins()? {
        let (name, publisher) = (&candidate.manifest.name, &candidate.publisher);
        let mut grants = layers.grants_for(&candidate.manifest)?;
        grants.retain(|grant| !(for_user && is_for_one_project(grant)));
        grants.retain(|grant| !given.iter().any(|approvals| approvals.allow(name, publisher, grant)));
        if !grants.is_empty() {
            defaults.push((candidate, grants));
        }
    }
    Ok(defaults)
}

fn report_what_is_left(workspace: &Workspace, for_user: bool) {
    let Workspace { project, folders, policy } = workspace;
    let waiting = policy.unapproved();
    if for_user {
        console::say("The guards run in every project. For checks and the gate, run `tenter init` in one.");
    } else if !waiting.is_empty() {
        console::say(format_args!(
            "This project asks for more than the defaults ({}). To see and approve it, run `tenter trust`.",
            waiting.join(", ")
        ));
    }
    policy.loosening_notice().iter().for_each(|notice| console::warn(format_args!("note: {notice}")));
    policy.unavailable.iter().for_each(|missing| console::warn(format_args!("warning: {}", missing.error)));
    for finding in wiring::diagnose(&project.config_folder, &folders.home) {
        if let Finding::Problem(problem) = finding {
            console::warn(format_args!("warning: {problem}"));
        }
    }
    if which::which("tenter").is_err() {
        console::warn(format_args!(
            "warning: tenter is not on PATH, so the hooks will refuse every tool call.\n\
             Run `{}` in a clone of its repository.",
            crate::INSTALL_COMMAND
        ));
    }
}
