//! A new plugin's folder, from the templates that are embedded in this binary.
//!
//! A scaffold is `templates/shared/KIND`, then `templates/LANG/common`, then `templates/LANG/KIND`, with `{{name}}`
//! replaced in each file's text, and that language's SDK copied as it is to `sdk/`. A later file replaces an earlier
//! one. A final `.in` is taken off a file's name, and `gitignore` becomes `.gitignore`, because `cargo package`
//! would otherwise act on such files. host/assets/sdk holds links to the templates and the SDKs in sdk-guest.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

use super::Language;
use crate::error::{Error, Result};
use crate::manifest::check_name;
use crate::{builtins, disk};

static ASSETS: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/assets/sdk");
/// What linters leave in a checkout, and so get embedded by a build from it.
const TOOL_LITTER: [&str; 4] = ["node_modules", "__pycache__", ".mypy_cache", ".ruff_cache"];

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
    if builtins::find(&name).is_some() {
        return Err(Error::usage(format_args!("`{name}` is a built-in plugin")).hint("Choose another name."));
    }
    if folder.symlink_metadata().is_ok() && !folder.read_dir().is_ok_and(|mut all| all.next().is_none()) {
        let error = Error::new(format_args!("{} already exists", folder.display()));
        return Err(error.hint("Nothing was changed. Choose another name."));
    }

    let (language, kind) = (language.name(), kind.name());
    let mut own = BTreeMap::new();
    for layer in [format!("shared/{kind}"), format!("{language}/common"), format!("{language}/{kind}")] {
        own.extend(files_under(&format!("templates/{layer}")));
    }
    for (path, text) in &own {
        disk::write(&folder.join(path), text.replace("{{name}}", &name).as_bytes())?;
    }
    for (path, text) in files_under(language) {
        let text = if path == Path::new("Cargo.toml") { without_workspace(text) } else { text.into() };
        disk::write(&folder.join("sdk").join(path), text.as_bytes())?;
    }
    Ok(own.into_keys().collect())
}

/// The text files of an embedded folder, by the paths that they get in a scaffold.
fn files_under(folder: &str) -> Vec<(PathBuf, &'static str)> {
    let mut waiting: Vec<&DirEntry> =
        ASSETS.get_dir(folder).iter().flat_map(|found| found.entries()).collect();
    let mut files = Vec::new();
    while let Some(entry) = waiting.pop() {
        if !TOOL_LITTER.iter().any(|name| entry.path().ends_with(name)) {
            waiting.extend(entry.children());
        }
        if let Some(text) = entry.as_file().and_then(|file| file.contents_utf8())
            && let Ok(path) = entry.path().strip_prefix(folder)
        {
            files.push((real_name(path), text));
        }
    }
    files
}

fn real_name(path: &Path) -> PathBuf {
    match path.file_name().and_then(|name| name.to_str()) {
        Some("gitignore") => path.with_file_name(".gitignore"),
        Some(name) => path.with_file_name(name.strip_suffix(".in").unwrap_or(name)),
        None => path.to_owned(),
    }
}

/// The copy belongs to the scaffold's workspace, and not to the one that it was written in.
fn without_workspace(manifest: &str) -> String {
    manifest.split_inclusive('\n').filter(|line| !line.starts_with("workspace =")).collect()
}
