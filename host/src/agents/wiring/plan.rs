//! What `init` and `uninstall` would change. All of it is worked out before any of it is written.

use std::path::{Path, PathBuf};

use super::inspect::Settings;
use super::json_file::JsonFile;
use super::{Site, commands};
use crate::agents::AgentName;
use crate::error::Result;
use crate::project_files::Owner;

#[derive(Default)]
pub(crate) struct Plan {
    pub changes: Vec<FileChange>,
    /// Files that stay as they are because they hold the user's own work.
    pub kept: Vec<PathBuf>,
}

pub(crate) struct FileChange {
    pub path: PathBuf,
    /// None deletes the file.
    pub content: Option<String>,
}

impl Plan {
    /// Fails if any change would land where its owner may not write, so that none is made.
    pub fn check(&self, owner: Owner) -> Result<()> {
        self.changes.iter().try_for_each(|change| {
            let folder = change.path.parent().filter(|_| change.content.is_none());
            owner.reach_to_write(folder.unwrap_or(&change.path)).map(drop)
        })
    }

    pub fn wire(&mut self, site: &Site) -> Result<()> {
        let settings = JsonFile::open(site.agent, &site.hooks_file())?;
        settings.add_hooks()?;
        if site.agent == AgentName::Gemini {
            settings.add_server()?;
        }
        self.changes.extend(settings.into_change());
        if let Some(servers) = servers_file(site)? {
            servers.add_server()?;
            self.changes.extend(servers.into_change());
        }
        if site.agent == AgentName::Claude {
            commands::add(&site.folder, self)?;
        }
        Ok(())
    }

    pub fn unwire(&mut self, site: &Site) -> Result<()> {
        let path = site.hooks_file();
        let settings = JsonFile::open(site.agent, &path)?;
        settings.remove_hooks();
        settings.remove_server();
        let change = settings.into_change();
        let left = match &change {
            Some(change) => Settings::parse(site.agent, change.content.as_deref().unwrap_or_default()),
            None => Settings::read(site.agent, &path),
        };
        if left.is_ok_and(|left| left.calls_tenter()) {
            self.kept.push(path);
        }
        self.changes.extend(change);
        if let Some(servers) = servers_file(site)? {
            servers.remove_server();
            self.changes.extend(servers.into_change());
        }
        if site.agent == AgentName::Claude {
            commands::remove(&site.folder, self);
        }
        Ok(())
    }
}

/// A project's `.mcp.json`. The user's servers are in Claude Code's own state, which is not tenter's to edit.
fn servers_file(site: &Site) -> Result<Option<JsonFile>> {
    let applies = site.agent == AgentName::Claude && !site.for_user;
    applies.then(|| JsonFile::open(site.agent, &site.folder.with_file_name(".mcp.json"))).transpose()
}

impl FileChange {
    /// Makes the change, and says what it was. Folders below `base` that a deletion empties go too.
    pub fn apply(&self, base: &Path, owner: Owner) -> Result<String> {
        let shown = self.path.strip_prefix(base).unwrap_or(&self.path).display();
        let Some(content) = &self.content else {
            owner.remove(&self.path, base)?;
            return Ok(format!("Removed {shown}"));
        };
        let verb = if self.path.exists() { "Updated" } else { "Created" };
        owner.write(&self.path, content.as_bytes())?;
        Ok(format!("{verb} {shown}"))
    }
}
