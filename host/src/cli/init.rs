//! `tenter init`: a config, the agents' wiring, the default approvals and compiled code.

use std::path::Path;

use tenter_agents::{Finding, Plan, Site, diagnose, known, wire};
use tenter_core::error::Result;
use tenter_core::event::EventKind;
use tenter_core::folders::Folders;
use tenter_core::project::Project;
use tenter_policy::{Approvals, Candidate, Grant, Layers, Scope, Workspace, in_brief};

use crate::catalog::{CATALOG, plain_options, projects_manifests};
use crate::cli::arguments::AgentName;
use crate::console;
use crate::installing::compiling::compile_all;
use crate::setup::applying::{apply_plan, check_plan, place};
use crate::setup::proposals::Proposals;
use crate::setup::starter;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Approve the built-in plugins' default grants without asking
    #[arg(long, short)]
    yes: bool,
    /// An agent to wire; may be given several times [default: those already wired, or else claude]
    #[arg(long = "agent", value_name = "NAME")]
    agents: Vec<AgentName>,
    /// The preset of the plugins that have any, such as the gate's bar
    #[arg(long, value_name = "NAME", conflicts_with = "user")]
    preset: Option<String>,
    /// Wire your own settings, so that the guards run in every project
    #[arg(long)]
    user: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<u8> {
    let (project, folders) = place(arguments.user)?;
    let base = if arguments.user { &folders.home } else { &project.config_folder };
    // A broken config is refused here, before anything is written.
    let present = Workspace::open(project.clone(), folders.clone(), &plain_options())?;

    let (mut plan, mut proposals) = (Plan::default(), Proposals::default());
    if !arguments.user {
        let plugins = projects_manifests()?;
        proposals = Proposals::gather(present)?;
        proposals.show();
        plan.changes.extend(starter::config_change(
            &project.config_file(),
            arguments.preset.as_deref(),
            &proposals.new,
            &plugins,
        )?);
    }
    let sites = sites(&arguments, base);
    sites.iter().try_for_each(|site| wire(site, &mut plan))?;
    let owner = Scope::new(&project, &folders, &CATALOG, arguments.user).owner();
    check_plan(&plan, owner)?;

    let scope = Some(&project).filter(|_| !arguments.user);
    let defaults = unapproved_defaults(&project, &folders, &proposals, arguments.user)?;
    for (candidate, grants) in &defaults {
        console::say(format_args!("The built-in plugin {} asks for approval:", candidate.manifest.name));
        console::say(in_brief(grants, &candidate.manifest, &CATALOG));
    }
    if !defaults.is_empty() {
        console::say("`tenter plugin inspect NAME` shows each command in full.");
        console::confirm("Approve this, and set tenter up?", arguments.yes)?;
        Approvals::update(scope, &folders, |approvals| {
            for (candidate, grants) in &defaults {
                approvals.approve(&candidate.manifest.name, &candidate.publisher, grants, &CATALOG);
            }
        })?;
    }
    apply_plan(&plan, base, owner)?;
    for path in &plan.kept {
        console::say(format_args!("Kept {}, which you have edited", path.display()));
    }

    let workspace = Workspace::open(project.clone(), folders.clone(), &plain_options())?;
    compile_all(&workspace)?.iter().for_each(|fault| console::warn(format_args!("warning: {fault}")));
    let labels: Vec<_> = sites.iter().map(Site::label).collect();
    let state = if plan.changes.is_empty() { "was already" } else { "is" };
    console::say(format_args!("tenter {state} set up for {}.", labels.join(", ")));
    sites.iter().filter_map(Site::step_after_init).for_each(console::say);
    report_what_is_left(&workspace, arguments.user);
    Ok(0)
}

fn sites(arguments: &Arguments, base: &Path) -> Vec<Site> {
    let site = |agent| if arguments.user { Site::user(agent, base) } else { Site::project(agent, base) };
    let is_wanted = |site: &Site| {
        if arguments.agents.is_empty() {
            site.is_wired()
        } else {
            arguments.agents.contains(&AgentName(site.agent))
        }
    };
    let wanted: Vec<Site> = known::wirable().map(site).filter(is_wanted).collect();
    if wanted.is_empty() { vec![site(known::DEFAULT)] } else { wanted }
}

/// What the built-in plugins ask for with no config but what they have proposed: a cloned one can add nothing to it.
fn unapproved_defaults(
    project: &Project,
    folders: &Folders,
    proposals: &Proposals,
    for_user: bool,
) -> Result<Vec<(Candidate, Vec<Grant>)>> {
    let layers = Layers::read(project, folders, &plain_options())?.with_only(proposals.in_force())?;
    let given = [Some(project).filter(|_| !for_user), None].map(|scope| Approvals::read(scope, folders));
    // These run a project's own code, which needs a yes for that project.
    let is_for_one_project =
        |grant: &Grant| matches!(grant.event, EventKind::AfterTool | EventKind::Stop | EventKind::Command);

    let mut defaults = Vec::new();
    for candidate in Candidate::built_ins(&CATALOG)? {
        let mut grants = layers.grants_for(&candidate.manifest)?;
        grants.retain(|grant| !(for_user && is_for_one_project(grant)));
        grants.retain(|grant| {
            !given.iter().any(|approvals| approvals.granted(&candidate, grant, &CATALOG).is_some())
        });
        if !grants.is_empty() {
            defaults.push((candidate, grants));
        }
    }
    Ok(defaults)
}

fn report_what_is_left(workspace: &Workspace, for_user: bool) {
    let Workspace { project, folders, policy, .. } = workspace;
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
    for finding in diagnose(&project.config_folder, &folders.home) {
        if let Finding::Problem(problem) = finding {
            console::warn(format_args!("warning: {problem}"));
        }
    }
    if which::which("tenter").is_err() {
        console::warn(format_args!(
            "warning: tenter is not on PATH, so the hooks will refuse every tool call.\n\
             Run `{}` in a clone of its repository.",
            tenter_core::release::INSTALL_COMMAND
        ));
    }
}
