//! Folders and globs. Only globs and the search for a work tree look at the disk.

use std::fs;
use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::value::is_known;
use super::{Analyser, MAX_FOLDER_ENTRIES};

const MAX_MATCHES: usize = 300;
const MAX_PATTERN: usize = 1_024;

pub(super) fn is_standard_input(path: &str) -> bool {
    matches!(path, "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0")
}

/// The absolute path, with `.` and `..` taken out as `cd` does it.
pub(super) fn resolve(folder: Option<&str>, path: &str) -> Option<String> {
    let base = if path.starts_with('/') { "" } else { folder? };
    let mut names: Vec<&str> = Vec::new();
    for name in base.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." => names.truncate(names.len().saturating_sub(1)),
            name => names.push(name),
        }
    }
    is_known(path).then(|| format!("/{}", names.join("/")))
}

pub(super) fn top_of_work_tree(folder: &str) -> Option<String> {
    let real = fs::canonicalize(folder).ok()?;
    Some(real.ancestors().find(|folder| folder.join(".git").exists())?.to_str()?.to_owned())
}

/// A shell pattern in which literal text is already escaped.
pub(super) fn pattern(text: &str) -> Option<Pattern> {
    if text.len() > MAX_PATTERN {
        return None;
    }
    let mut text = text.replace("[^", "[!");
    while text.contains("**") {
        text = text.replace("**", "*");
    }
    Pattern::new(&text).ok()
}

impl Analyser {
    /// The `glob` crate's own walk cannot be stopped inside a folder, so this one counts entries.
    pub(super) fn matches(&mut self, glob: &str) -> Vec<String> {
        let folder = match &self.scope.folder {
            _ if glob.len() > MAX_PATTERN => return Vec::new(),
            _ if glob.starts_with('/') => Path::new("/").to_owned(),
            Some(folder) => Path::new(folder).to_owned(),
            None => return Vec::new(),
        };
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let mut found = vec![String::new()];
        for (position, name) in glob.split('/').enumerate() {
            let separator = if position == 0 { "" } else { "/" };
            let Some(pattern) = pattern(name).filter(|_| name.contains(['*', '?', '['])) else {
                for path in &mut found {
                    path.extend([separator, name]);
                }
                continue;
            };
            let mut next = Vec::new();
            for parent in found.iter().map(|path| format!("{path}{separator}")) {
                let allowed = MAX_FOLDER_ENTRIES.saturating_sub(self.folder_entries);
                if allowed == 0 {
                    break;
                }
                for entry in fs::read_dir(folder.join(&parent)).into_iter().flatten().flatten().take(allowed)
                {
                    self.folder_entries += 1;
                    let name = entry.file_name();
                    let name = name.to_str().filter(|name| pattern.matches_with(name, options));
                    next.extend(name.map(|name| format!("{parent}{name}")));
                }
            }
            found = next;
        }
        found.sort();
        found
            .into_iter()
            .filter(|path| folder.join(path).symlink_metadata().is_ok())
            .take(MAX_MATCHES)
            .collect()
    }
}
