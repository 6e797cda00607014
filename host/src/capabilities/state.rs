//! A key-value store for each plugin: a file for each key, replaced by rename under a lock.
//! A damaged value reads as absent, so that no plugin stays stuck on it.

use std::fs;
use std::path::{Path, PathBuf};

use super::Sandbox;
use crate::digest::Digest;
use crate::grants::Capability;
use crate::wit::state::{self as wit, Scope};
use crate::{disk, limits};

const LOCK_FILE: &str = "lock";

impl Sandbox {
    fn state_file(&self, scope: Scope, key: &str) -> Result<PathBuf, String> {
        let permissions = self.permissions();
        permissions.require("keep state", "`state = true`", |had| *had == Capability::State)?;
        let (workspace, plugin) = (&self.facts.workspace, permissions.plugin);
        let folder = match scope {
            Scope::Session => self.facts.session().folder.join("plugins-1").join(&plugin.name),
            Scope::Project => {
                workspace.project.state_folder(&workspace.folders).join("plugins-1").join(&plugin.name)
            }
            // By digest, so that one repository's plugin cannot plant entries for another's of the same name.
            Scope::Cache => workspace.folders.cache.join("plugins").join(plugin.digest.hex()),
        };
        Ok(folder.join(Digest::of(key).hex()))
    }
}

impl wit::Host for Sandbox {
    fn get(&mut self, scope: Scope, key: String) -> Result<Option<Vec<u8>>, String> {
        Ok(disk::read_checked(&self.state_file(scope, &key)?)?)
    }

    fn set(&mut self, scope: Scope, key: String, value: Option<Vec<u8>>) -> Result<(), String> {
        let file = self.state_file(scope, &key)?;
        let _lock = crate::locks::lock(&file.with_file_name(LOCK_FILE))?;
        match value {
            Some(value) => store(scope, &file, &value),
            None if file.exists() => fs::remove_file(&file).map_err(|error| error.to_string()),
            None => Ok(()),
        }
    }

    fn swap(
        &mut self,
        scope: Scope,
        key: String,
        expected: Option<Vec<u8>>,
        value: Vec<u8>,
    ) -> Result<bool, String> {
        let file = self.state_file(scope, &key)?;
        let _lock = crate::locks::lock(&file.with_file_name(LOCK_FILE))?;
        if disk::read_checked(&file)? != expected {
            return Ok(false);
        }
        store(scope, &file, &value).map(|()| true)
    }
}

fn store(scope: Scope, file: &Path, value: &[u8]) -> Result<(), String> {
    if value.len() > limits::STATE_VALUE_BYTES {
        return Err(format!("a state value may be {} MB at most", limits::STATE_VALUE_BYTES >> 20));
    }
    if !file.exists() {
        let entries = fs::read_dir(file.parent().unwrap_or(file)).into_iter().flatten().flatten();
        let mut keys: Vec<_> = entries.filter(|entry| entry.file_name() != LOCK_FILE).collect();
        if keys.len() >= limits::STATE_KEYS {
            if scope != Scope::Cache {
                return Err(format!("a plugin may keep {} keys at most", limits::STATE_KEYS));
            }
            keys.sort_by_cached_key(|entry| entry.metadata().and_then(|metadata| metadata.modified()).ok());
            keys.iter().take(limits::STATE_KEYS / 2).for_each(|oldest| drop(fs::remove_file(oldest.path())));
        }
    }
    Ok(disk::write_checked(file, value)?)
}
