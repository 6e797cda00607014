//! Telling a repository from another that later stands at the same path.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::disk;
use crate::project::Project;

/// No clone or archive can bring the right one along. Unlike the birth time, it survives a copy or an image.
const TOKEN_FILE: &str = "tenter-id";

fn anchor(project: &Project) -> &Path {
    project.checkout.as_ref().map_or(&project.root, |checkout| &checkout.shared)
}

fn token_file(project: &Project) -> Option<PathBuf> {
    project.checkout.as_ref().map(|checkout| checkout.shared.join(TOKEN_FILE))
}

fn token(project: &Project) -> Option<String> {
    let text = disk::read_text(&token_file(project).filter(|file| !file.is_symlink())?).ok()??;
    Some(format!("token {}", text.trim()))
}

/// When `.git`, or else the project's folder, was made. Inode numbers are soon used again, so they come second.
pub(crate) fn birth(project: &Project) -> String {
    let Ok(metadata) = fs::symlink_metadata(anchor(project)) else { return "missing".into() };
    match metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()) {
        Some(age) => format!("born {}", age.as_nanos()),
        None => format!("inode {}", metadata.ino()),
    }
}

pub(super) fn is_of(identity: &str, project: &Project) -> bool {
    birth(project) == identity || token(project).is_some_and(|token| token == identity)
}

/// For a repository that the user approves.
pub(super) fn issue(project: &Project) -> String {
    if let Some(file) = token_file(project).filter(|file| file.symlink_metadata().is_err())
        && !anchor(project).is_symlink()
    {
        // Where `.git` cannot be written, its birth time serves.
        let _ = disk::write(&file, format!("{:032x}\n", fastrand::u128(..)).as_bytes());
    }
    token(project).unwrap_or_else(|| birth(project))
}
