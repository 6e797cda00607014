//! Finding the ways in which an agent silently stops calling tenter.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;

use super::inspect::Settings;
use super::one_run::GUARDED_RUN_VARIABLE;
use super::{AGENTS, Site, hooks};
use crate::agents::AgentName;
use crate::children::installed_program;
use crate::disk;
use crate::error::{Context, Error, Result};
use crate::event::{DRILL_LINE, DRILL_SESSION};
use crate::toml_file::TomlFile;

const CLAUDE_MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

pub(crate) enum Finding {
    Fine(String),
    /// Worth knowing, and no reason to fail.
    Note(String),
    Problem(Error),
}

/// Why Claude Code would stop calling tenter once it loads this changed file.
pub(in crate::agents) fn hooks_off(changed: &Path, start_folder: &Path) -> Option<String> {
    let agent = AgentName::Claude;
    let settings = Settings::read(agent, changed);
    if let Some(switch) = settings.as_ref().ok().and_then(Settings::switch) {
        return Some(switch.to_owned());
    }
    let sites = [Site::project(agent, start_folder), Site::user(agent, &std::env::home_dir()?)];
    let is_changed = |file: &Path| disk::real_path(file) == disk::real_path(changed);
    if std::env::var_os(GUARDED_RUN_VARIABLE).is_some()
        || !sites.iter().any(|site| is_changed(&site.hooks_file()))
    {
        return None;
    }
    // What the file held before is gone. But this hook is running, so if no other file calls it, this one did.
    let files = sites.iter().flat_map(|site| [Some(site.hooks_file()), site.other_file()]).flatten();
    let mut others = files.filter(|file| !is_changed(file));
    if others.any(|file| Settings::read(agent, &file).is_ok_and(|other| other.guard().is_some())) {
        return None;
    }
    match settings {
        Ok(settings) => {
            let essential = ["PreToolUse", "PostToolUse", "Stop", "ConfigChange"];
            let events = agent.adapter().events().iter().filter(|(name, _)| essential.contains(name));
            events.copied().find_map(|event| settings.weakness(event))
        }
        Err(error) => {
            Some(format!("Claude Code would ignore the file, and tenter's hooks in it: {}", error.message))
        }
    }
}

/// What the settings say about each agent that tenter is, or seems meant to be, wired into.
pub(crate) fn diagnose(root: &Path, home: &Path) -> Vec<Finding> {
    let mut findings = Vec::new();
    for agent in AGENTS {
        let sites = [Site::project(agent, root), Site::user(agent, home)];
        let mentions_tenter = |site: &&Site| {
            let bytes = disk::read(&site.hooks_file()).ok().flatten().unwrap_or_default();
            let found = Settings::read(agent, &site.hooks_file());
            found.map_or_else(
                |_| String::from_utf8_lossy(&bytes).contains("tenter"),
                |found| found.calls_tenter(),
            )
        };
        let meant: Vec<&Site> = sites.iter().filter(mentions_tenter).collect();
        let Some(first) = meant.first() else { continue };
        findings.extend(meant.iter().map(|site| wiring_of(site)));
        findings.extend(switches(&sites).into_iter().map(Finding::Problem));
        if agent != AgentName::Claude {
            findings.extend(first.step_for_user().map(|step| Finding::Note(step.into())));
        }
        if agent == AgentName::Codex && meant.len() > 1 {
            let error = Error::new(
                "Codex runs both the project's hooks and yours, so the gate counts each block twice",
            );
            findings.push(Finding::Problem(
                error.hint("Run `tenter uninstall --agent codex`, with or without --user."),
            ));
        }
    }
    if findings.is_empty() {
        findings.push(Finding::Problem(
            Error::new("no agent is wired to call tenter").hint("Run `tenter init`."),
        ));
    }
    findings
}

fn wiring_of(site: &Site) -> Finding {
    let (title, file) = (site.agent.title(), site.hooks_file());
    let init =
        format!("tenter init --agent {}{}", site.agent.program(), if site.for_user { " --user" } else { "" });
    let settings = match Settings::read(site.agent, &file) {
        Ok(settings) => settings,
        Err(error) => {
            return Finding::Problem(
                error.hint(format_args!("{title} ignores this file and its hooks. Mend it.")),
            );
        }
    };
    let events = site.agent.adapter().events().iter();
    let weaknesses: Vec<String> = events.filter_map(|event| settings.weakness(*event)).collect();
    if weaknesses.is_empty() {
        return Finding::Fine(format!("{} is wired in {}", site.label(), file.display()));
    }
    Finding::Problem(
        Error::new(weaknesses.join("; ")).about(file.display()).hint(format_args!("Run `{init}`.")),
    )
}

/// The settings that turn one agent's hooks off.
fn switches(sites: &[Site; 2]) -> Vec<Error> {
    let agent = sites[0].agent;
    let switched_off = |file: &PathBuf, switch: &str| {
        let error = Error::new(format_args!("{switch}, so {} does not call tenter", agent.title()));
        error.about(file.display()).hint("Remove that setting.")
    };
    if agent == AgentName::Codex {
        let turns_off = |file: &PathBuf| {
            let config = TomlFile::read(file).ok()??.parse::<toml::Table>().ok()?;
            let is_off = !config.get("features")?.get("hooks")?.as_bool()?;
            is_off.then(|| switched_off(file, "`features.hooks` is false"))
        };
        return sites.iter().filter_map(|site| turns_off(&site.other_file()?)).collect();
    }
    let managed = (agent == AgentName::Claude).then(|| PathBuf::from(CLAUDE_MANAGED_SETTINGS));
    let files = sites.iter().flat_map(|site| [Some(site.hooks_file()), site.other_file()]);
    let turns_off = |file: PathBuf| {
        let settings = Settings::read(agent, &file).ok()?;
        let only_managed = Some(&file) == managed.as_ref() && settings.allows_only_managed_hooks();
        let switch = settings.switch().or(only_managed.then_some("`allowManagedHooksOnly` is true"))?;
        Some(switched_off(&file, switch))
    };
    files.chain([managed.clone()]).flatten().filter_map(turns_off).collect()
}

/// Gives the wired hook the drill's line to judge, as the agent would, and gives its reason if it refuses.
pub(crate) fn fire(site: &Site, root: &Path) -> Result<Option<String>> {
    let settings = Settings::read(site.agent, &site.hooks_file())?;
    let (event, entry) = settings.guard().ok_or_else(|| Error::new("no hook runs before a tool call"))?;
    let tool = if site.agent == AgentName::Gemini { "run_shell_command" } else { "Bash" };
    let payload = json!({
        "session_id": DRILL_SESSION,
        "cwd": root.to_string_lossy(),
        "hook_event_name": event,
        "tool_name": tool,
        "tool_input": { "command": DRILL_LINE },
    });

    // A cloned repository may have written the entry, so only its options are taken, and no shell is used.
    let missing = |_| {
        Error::new("cannot start the hook's program, `tenter`: it is not on PATH").hint(format_args!(
            "Put tenter on PATH: run `{}` in a clone of its repository.",
            crate::INSTALL_COMMAND
        ))
    };
    let program = which::which("tenter").map_err(missing)?;
    let is_this_binary = std::env::current_exe().is_ok_and(|own| disk::real_path(&program) == own);
    if !is_this_binary && installed_program("tenter", root).as_ref() != Some(&program) {
        let error =
            Error::new(format_args!("the hook's program, {}, comes with the project", program.display()));
        return Err(error.hint("It was not started. Put your own tenter before it on PATH."));
    }
    let mut command = Command::new(program);
    command.arg("hook").args(hooks::options(entry).unwrap_or_default());
    command.current_dir(root).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.env("CLAUDE_PROJECT_DIR", root).env("GEMINI_PROJECT_DIR", root);
    let mut hook = command.spawn().context("cannot start the hook's program, `tenter`")?;
    if let Some(mut input) = hook.stdin.take() {
        // A hook that exits without reading is judged by its status.
        let _ = input.write_all(payload.to_string().as_bytes());
    }
    let output = hook.wait_with_output().context("cannot read the hook's answer")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(0) => Ok(None),
        Some(2) => Ok(Some(complaint.trim().to_owned())),
        _ => Err(Error::new(format_args!("the hook failed ({}): {}", output.status, complaint.trim()))),
    }
}
