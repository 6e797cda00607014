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

/// The path from `folder`, which must hold it.
pub fn within<'a>(folder: &str, path: &'a str) -> &'a str {
    path.strip_prefix(folder).unwrap_or(path).trim_start_matches('/')
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, ending)| ending)
}

/// The file's name up to its first dot.
pub fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

/// The files in `folder` that a name or a glob stands for, ignored ones too.
pub fn matching(folder: &str, glob: &str) -> Vec<String> {
    if !glob.contains('*') {
        return Vec::from_iter(Some(join(folder, glob)).filter(|path| exists(path)));
    }
    let escaped: String =
        folder.chars().map(|c| if "[]*?".contains(c) { format!("[{c}]") } else { c.into() }).collect();
    paths::stamps(&join(&escaped, glob)).into_iter().map(|(path, _)| path).collect()
}

/// Empty if there is no such file, or it cannot be read.
pub fn text_of(path: &str) -> String {
    let text = files::read_text(path).ok().flatten().unwrap_or_default();
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// The project file that a tool running in `folder` means by `path`. Some tools count from their config
/// file or their workspace, so the folders above are tried too. `once_existed` knows the deleted files.
pub fn locate(path: &str, folder: &str, once_existed: &dyn Fn(&str) -> bool) -> Option<String> {
    let root = format!("{}/", paths::project());
    ancestors(folder).find_map(|start| {
        let place = paths::resolve(path, Some(&format!("{root}{start}")));
        let relative = place.path.strip_prefix(&root).unwrap_or(&place.relative).to_owned();
        (place.in_project() && (place.kind == "file" || once_existed(&relative))).then_some(relative)
    })
}

pub fn manifest_value(value: &ManifestValue, folder: &str) -> Result<String> {
    let pattern = regex(&value.pattern)?;
    for ancestor in ancestors(folder) {
        let text = text_of(&join(ancestor, &value.file));
        if let Some(found) = pattern.captures(&text).and_then(|groups| groups.get(1)) {
            return Ok(found.as_str().to_owned());
        }
    }
    Ok(value.default.clone())
}
