//! A new plugin's folder: a template with the plugin's name filled in, and its language's SDK in `sdk/`.

use std::path::{Path, PathBuf};

use tenter_core::disk;
use tenter_core::error::{Error, Result};
use tenter_policy::check_name;

use super::Language;
use crate::catalog::CATALOG;

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(crate) enum Kind {
    /// Judges a tool call before it runs
    Guard,
    /// Inspects files after an edit and at the end of the turn
    Check,
    /// Is served to the agent over MCP
    Tool,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Guard => "guard",
            Self::Check => "check",
            Self::Tool => "tool",
        }
    }
}

/// The plugin is named after the folder. Returns the files for its author to edit, relative to that.
pub(crate) fn create(folder: &Path, language: Language, kind: Kind) -> Result<Vec<PathBuf>> {
    let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
    check_name(&name).map_err(Error::usage)?;
    if CATALOG.built_in(&name).is_some() {
        return Err(Error::usage(format_args!("`{name}` is a built-in plugin")).hint("Choose another name."));
    }
    if folder.symlink_metadata().is_ok() && !folder.read_dir().is_ok_and(|mut all| all.next().is_none()) {
        let error = Error::new(format_args!("{} already exists", folder.display()));
        return Err(error.hint("Nothing was changed. Choose another name."));
    }

    let own = tenter_sdk_files::template(language.name(), kind.name());
    for (path, text) in &own {
        disk::write(&folder.join(path), text.replace("{{name}}", &name).as_bytes())?;
    }
    for (path, text) in tenter_sdk_files::sdk(language.name()) {
        disk::write(&folder.join("sdk").join(path), text.as_bytes())?;
    }
    Ok(own.into_keys().collect())
}
