//! Paths as text. Nothing here looks at the disk.

use crate::value::is_known;

pub(crate) fn is_standard_input(path: &str) -> bool {
    matches!(path, "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0")
}

/// The absolute path, with `.` and `..` taken out as `cd` does it.
pub(crate) fn resolve(folder: Option<&str>, path: &str) -> Option<String> {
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
