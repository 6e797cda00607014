//! Project-relative paths. The project's root is the empty string.

use tenter_sdk::{Result, files, paths};

use crate::settings::{ManifestValue, regex};

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The folder itself, then each one above it up to the root.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |&folder| (!folder.is_empty()).then(|| parent(folder)))
}

pub fn contains(folder: &str, path: &str) -> bool {
    ancestors(parent(path)).any(|ancestor| ancestor == folder)
}

/// As the host takes a working folder.
pub fn working(folder: &str) -> Option<&str> {
    (!folder.is_empty()).then_some(folder)
}

pub fn exists(path: &str) -> bool {
    path.is_empty() || paths::resolve(path, Some(&paths::project())).exists()
}

/// The project file that a tool running in `folder` means by `path`. Some tools count from their config
/// file or their workspace, so the folders above are tried too.
pub fn locate(path: &str, folder: &str) -> Option<String> {
    let root = format!("{}/", paths::project());
    ancestors(folder).find_map(|start| {
        let place = paths::resolve(path, Some(&format!("{root}{start}")));
        let relative = place.path.strip_prefix(&root).unwrap_or(&place.relative).to_owned();
        (place.kind == "file" && place.in_project()).then_some(relative)
    })
}

pub fn manifest_value(value: &ManifestValue, folder: &str) -> Result<String> {
    let pattern = regex(&value.pattern)?;
    for ancestor in ancestors(folder) {
        let text = files::read_text(&join(ancestor, &value.file))?.unwrap_or_default();
        if let Some(found) = pattern.captures(&text).and_then(|groups| groups.get(1)) {
            return Ok(found.as_str().to_owned());
        }
    }
    Ok(value.default.clone())
}
