//! Whether a tree may be deleted, by where it is.

use std::path::Path;

use tenter_sdk::shell::{SimpleCommand, Word};
use tenter_sdk::{Decision, paths};

use super::rules::{self, Rule};
use crate::words::listed;

/// How much of a path is deleted.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// The path itself. A link is removed, not followed.
    Entry,
    /// Everything in the folder.
    Contents,
    /// Some of what is in the folder.
    Part,
}

const TEMP_FOLDERS: &str = "/tmp /var/tmp /private/tmp /private/var/tmp";

pub fn judge(word: &Word, extent: Extent, command: &SimpleCommand) -> Option<Decision> {
    let matched = || judge_matches(&word.matches, extent, command);
    let rule = if !word.known && word.matches.is_empty() {
        partly_known(word, extent, command)
    } else if !word.known {
        matched()
    } else if word.glob {
        pattern(&word.text, extent, command).or_else(matched)
    } else if word.text.is_empty() {
        None
    } else {
        judge_path(&word.text, extent, command)
    };
    rule.map(|rule| rule.about(&word.text))
}

/// One look at a folder serves for all that is deleted in it, if nothing in it can matter.
fn judge_matches(paths: &[String], extent: Extent, command: &SimpleCommand) -> Option<&'static Rule> {
    let mut last_folder = None;
    paths.iter().find_map(|path| {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let is_ordinary = match last_folder {
            Some((last, is_ordinary)) if last == folder => is_ordinary,
            _ => last_folder.insert((folder, holds_nothing_vital(folder, command))).1,
        };
        let is_settled = is_ordinary && extent == Extent::Entry && !matches!(name, "" | "." | "..");
        if is_settled { None } else { judge_path(path, extent, command) }
    })
}

fn holds_nothing_vital(folder: &str, command: &SimpleCommand) -> bool {
    let folder = format!("{folder}.");
    judge_path(&folder, Extent::Contents, command).is_none()
        && !paths::resolve(&folder, command.folder.as_deref()).relative.starts_with(".git")
}

fn pattern(text: &str, extent: Extent, command: &SimpleCommand) -> Option<&'static Rule> {
    let text = text.trim_end_matches('/');
    let (folder, name) = text.split_at(text.rfind('/').map_or(0, |slash| slash + 1));
    if extent != Extent::Part && listed("* ** .* .[!.]* .[^.]* .??*", name) {
        judge_path(&format!("{folder}."), Extent::Contents, command)
    } else {
        judge_path(text, extent, command)
    }
}

fn partly_known(word: &Word, extent: Extent, command: &SimpleCommand) -> Option<&'static Rule> {
    if word.prefix.is_empty() {
        return Some(&rules::UNKNOWN_TARGET);
    }
    let (folder, name_start) = word.prefix.split_at(word.prefix.rfind('/').map_or(0, |slash| slash + 1));
    let folder = format!("{folder}.");
    let unknown = word.text.get(word.prefix.len()..).unwrap_or_default();
    judge_path(&folder, Extent::Part, command).or_else(|| {
        // An empty variable would leave the folder itself.
        let may_be_folder = name_start.is_empty()
            && extent != Extent::Part
            && word.sources.is_empty()
            && !word.text.contains("{}")
            && !unknown.contains(":?")
            && !unknown.trim_end_matches(['/', '*']).contains(['/', '.', '-']);
        let matters = unknown.contains("/..")
            || (may_be_folder && judge_path(&folder, Extent::Contents, command).is_some());
        matters.then_some(&rules::UNKNOWN_TARGET)
    })
}

fn judge_path(path: &str, extent: Extent, command: &SimpleCommand) -> Option<&'static Rule> {
    let folder = command.folder.as_deref();
    if command.remote.is_some() {
        return remote(path, extent, folder);
    } else if folder.is_none() && !path.starts_with('/') {
        return Some(&rules::UNKNOWN_TARGET);
    }
    let (parent, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let place = paths::resolve(path, folder);
    if extent == Extent::Entry && !matches!(name, "" | "." | "..") {
        let parent = paths::resolve(&format!("{parent}."), folder);
        let is_link = Path::new(&parent.real).join(name) != Path::new(&place.real);
        if is_link && listed("project temp", &parent.zone) {
            return None;
        }
    }
    let whole = extent != Extent::Part;
    if place.in_project() {
        let vital =
            listed(". .git .git/objects .git/objects/pack .git/refs .git/refs/heads", &place.relative);
        return (whole && vital).then_some(&rules::DELETE_PROJECT);
    }
    let is_shared = || {
        listed(TEMP_FOLDERS, &place.real)
            || paths::resolve("..", Some(&place.real)).zone != "temp"
            || [paths::project(), paths::home()].iter().any(|kept| Path::new(kept).starts_with(&place.real))
    };
    (place.zone != "temp" || (whole && is_shared())).then_some(&rules::DELETE_OUTSIDE_PROJECT)
}

/// Nothing is known of another machine's files, so only the text counts.
fn remote(path: &str, extent: Extent, folder: Option<&str>) -> Option<&'static Rule> {
    let path = Path::new(folder.filter(|_| !path.starts_with('~')).unwrap_or_default()).join(path);
    if !path.has_root() && !path.starts_with("~") {
        return Some(&rules::UNKNOWN_TARGET);
    }
    let climbs = path.components().any(|part| part == std::path::Component::ParentDir);
    let in_temp = TEMP_FOLDERS
        .split(' ')
        .any(|temp| path.starts_with(temp) && (extent == Extent::Part || path != Path::new(temp)));
    (climbs || !in_temp).then_some(&rules::DELETE_OUTSIDE_PROJECT)
}
