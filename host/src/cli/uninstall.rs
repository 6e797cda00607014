//! `tenter uninstall`: takes back what `init` wrote, and nothing that the user did.

use super::console;
use super::init::{PRESETS, new_config, place};
use crate::agents::AgentName;
use crate::agents::wiring::{AGENTS, FileChange, Plan, Site};
use crate::error::Result;
use crate::grants::approvals::Approvals;
use crate::project::Project;
use crate::sharing::lock::Scope;
use crate::{builtins, disk};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// An agent to unwire; may be given several times [default: all]
    #[arg(long = "agent", value_name = "NAME")]
    agents: Vec<AgentName>,
    /// Undo `init --user`
    #[arg(long)]
    user: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<u8> {
    let (project, folders) = place(arguments.user)?;
    let base = if arguments.user { &folders.home } else { &project.config_folder };
    let sites =
        AGENTS.map(|agent| if arguments.user { Site::user(agent, base) } else { Site::project(agent, base) });
    let is_named = |site: &&Site| arguments.agents.is_empty() || arguments.agents.contains(&site.agent);
    let (leaving, staying): (Vec<&Site>, Vec<&Site>) = sites.iter().partition(is_named);

    let mut plan = Plan::default();
    leaving.iter().try_for_each(|site| plan.unwire(site))?;
    let is_last = !staying.iter().any(|site| site.is_wired())
        && !sites.iter().any(|site| plan.kept.contains(&site.hooks_file()));
    if is_last && !arguments.user {
        remove_config(&project, &mut plan)?;
    }
    let owner = Scope::new(&project, &folders, arguments.user).owner();
    plan.check(owner)?;
    for change in &plan.changes {
        console::say(change.apply(base, owner)?);
    }
    for path in &plan.kept {
        let shown = path.strip_prefix(base).unwrap_or(path);
        console::say(format_args!("Kept {}, which holds your own changes", shown.display()));
    }

    let scope = Some(&project).filter(|_| !arguments.user);
    if is_last && Approvals::file(scope, &folders).exists() {
        Approvals::update(scope, &folders, |approvals| {
            builtins::ALL.iter().for_each(|built_in| approvals.forget(built_in.name));
        })?;
        if !plan.changes.is_empty() && !arguments.user {
            console::say(
                "Withdrew your approval of the built-in plugins, for every worktree of this repository",
            );
        }
    }
    if plan.changes.is_empty() {
        console::say("There was nothing to remove.");
    }
    let still_wired = AGENTS.map(|agent| Site::user(agent, &folders.home));
    for site in still_wired.iter().filter(|site| !arguments.user && site.is_wired()) {
        console::say(format_args!(
            "{} still calls tenter. `tenter uninstall --user` ends that.",
            site.label()
        ));
    }
    Ok(0)
}

/// The config goes only if it is as some version of `init` wrote it, and no plugins depend on it.
fn remove_config(project: &Project, plan: &mut Plan) -> Result<()> {
    let path = project.config_file();
    let Some(bytes) = disk::read(&path)? else { return Ok(()) };
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let version = text.lines().find_map(|line| line.strip_prefix("min-version = \"")?.strip_suffix('"'));
    if version.is_some_and(|version| PRESETS.iter().any(|preset| text == new_config(version, preset)))
        && !project.lock_file().exists()
    {
        plan.changes.push(FileChange { path, content: None });
    } else {
        plan.kept.push(path);
    }
    Ok(())
}
