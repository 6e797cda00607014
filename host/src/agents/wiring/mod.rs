//! The agents' own settings: where they are, and the hooks in them that call tenter.

mod commands;
mod diagnosis;
mod hooks;
mod inspect;
mod json_file;
mod one_run;
mod plan;

use std::path::{Path, PathBuf};

use super::AgentName;
use super::payload::folder_in_variable;
use crate::folders::Folders;
use crate::project::Project;
use inspect::Settings;

pub(super) use diagnosis::hooks_off;
pub(crate) use diagnosis::{Finding, diagnose, fire};
pub(crate) use one_run::guarded_command;
pub(crate) use plan::{FileChange, Plan};

pub(crate) const AGENTS: [AgentName; 3] = [AgentName::Claude, AgentName::Codex, AgentName::Gemini];

/// One agent's settings, for one project or for all of the user's.
#[derive(Debug, Clone)]
pub(crate) struct Site {
    pub agent: AgentName,
    pub for_user: bool,
    /// Such as `.claude`.
    pub folder: PathBuf,
}

impl AgentName {
    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
        }
    }

    /// Its program, and its name on tenter's command line.
    pub fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }
}

impl Site {
    pub fn project(agent: AgentName, root: &Path) -> Self {
        Self { agent, for_user: false, folder: root.join(format!(".{}", agent.program())) }
    }

    pub fn user(agent: AgentName, home: &Path) -> Self {
        let moved = match agent {
            AgentName::Claude => folder_in_variable("CLAUDE_CONFIG_DIR"),
            AgentName::Codex => folder_in_variable("CODEX_HOME"),
            AgentName::Gemini => folder_in_variable("GEMINI_CLI_HOME").map(|home| home.join(".gemini")),
        };
        Self { agent, for_user: true, folder: moved.unwrap_or_else(|| Self::project(agent, home).folder) }
    }

    pub fn all(root: &Path, home: &Path) -> impl Iterator<Item = Self> {
        AGENTS.into_iter().flat_map(move |agent| [Self::project(agent, root), Self::user(agent, home)])
    }

    pub fn label(&self) -> String {
        format!("{} ({})", self.agent.title(), if self.for_user { "user" } else { "project" })
    }

    /// The file that holds tenter's hooks.
    pub fn hooks_file(&self) -> PathBuf {
        self.folder.join(if self.agent == AgentName::Codex { "hooks.json" } else { "settings.json" })
    }

    /// Whether the agent would call tenter before a tool runs.
    pub fn is_wired(&self) -> bool {
        Settings::read(self.agent, &self.hooks_file()).is_ok_and(|settings| settings.guard().is_some())
    }

    /// What the user has to do after `init`, which tenter cannot do for them.
    pub fn step_for_user(&self) -> Option<&'static str> {
        match (self.agent, self.for_user) {
            (AgentName::Claude, false) => None,
            (AgentName::Claude, true) => Some(
                "For tenter's tools in every project, run `claude mcp add --scope user tenter -- tenter mcp`.",
            ),
            (AgentName::Codex, _) => Some(
                "Codex silently skips hooks that you have not trusted. Run /hooks in Codex and trust \
                 tenter's, and again whenever they change.",
            ),
            (AgentName::Gemini, _) => {
                Some("Gemini CLI runs a project's hooks only once you trust its folder.")
            }
        }
    }

    /// A further file from which hooks can be switched off.
    pub fn other_file(&self) -> Option<PathBuf> {
        match self.agent {
            AgentName::Claude if !self.for_user => Some(self.folder.join("settings.local.json")),
            AgentName::Codex => Some(self.folder.join("config.toml")),
            _ => None,
        }
    }
}

/// Every agent's hook settings, whether or not they exist. This runs in every hook, so it reads nothing.
pub(crate) fn settings_files(project_root: &Path, home: &Path) -> Vec<PathBuf> {
    let files = Site::all(project_root, home).flat_map(|site| [Some(site.hooks_file()), site.other_file()]);
    files.flatten().chain([project_root.join(".mcp.json")]).collect()
}

/// The agents whose settings call tenter before a tool runs, such as "Claude Code (project)".
pub(crate) fn wired(project: &Project, folders: &Folders) -> Vec<String> {
    Site::all(&project.config_folder, &folders.home).filter(Site::is_wired).map(|site| site.label()).collect()
}
