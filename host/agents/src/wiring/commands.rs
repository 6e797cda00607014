//! tenter's slash commands, such as `/tenter:status`.
//!
//! Each file ends with a digest of itself. That tells a file which any version of tenter wrote, and which
//! may be replaced, from one that the user has edited.

use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};
use tenter_core::digest::Digest;
use tenter_core::disk;
use tenter_core::error::Result;

use crate::wiring::plan::{FileChange, Plan};

static COMMANDS: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/commands");

const STAMP: &str = "\n<!-- `tenter init` keeps this file up to date until you edit it. ";

fn stamped(text: &str) -> String {
    format!("{text}{STAMP}{} -->\n", Digest::of(text).short())
}

fn is_unedited(text: &str) -> bool {
    let text = text.replace("\r\n", "\n");
    text.rsplit_once(STAMP).is_some_and(|(body, _)| stamped(body) == text)
}

pub(super) fn add(folder: &Path, plan: &mut Plan) -> Result<()> {
    for command in COMMANDS.files() {
        let path = folder.join(command.path());
        let wanted = stamped(&String::from_utf8_lossy(command.contents()));
        match disk::read_text(&path)? {
            Some(present) if present.replace("\r\n", "\n") == wanted => {}
            Some(present) if !is_unedited(&present) => plan.kept.push(path),
            _ => plan.changes.push(FileChange { path, content: Some(wanted) }),
        }
    }
    Ok(())
}

pub(super) fn remove(folder: &Path, plan: &mut Plan) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    for path in paths {
        if disk::read_text(&path).is_ok_and(|text| text.is_some_and(|text| is_unedited(&text))) {
            plan.changes.push(FileChange { path, content: None });
        } else {
            plan.kept.push(path);
        }
    }
}
