//! Claude Code's slash commands, such as `/tenter:status`.
//!
//! Each file ends with a digest of itself. That tells a file which any version of tenter wrote, and which
//! may be replaced, from one that the user has edited.

use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

use super::plan::{FileChange, Plan};
use crate::digest::Digest;
use crate::disk;
use crate::error::Result;

static COMMANDS: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/assets/commands");

const FOLDER: &str = "commands/tenter";
const STAMP: &str = "\n<!-- `tenter init` keeps this file up to date until you edit it. ";

fn stamped(text: &str) -> String {
    format!("{text}{STAMP}{} -->\n", Digest::of(text).short())
}

fn is_unedited(text: &str) -> bool {
    let text = text.replace("\r\n", "\n");
    text.rsplit_once(STAMP).is_some_and(|(body, _)| stamped(body) == text)
}

pub(super) fn add(agent_folder: &Path, plan: &mut Plan) -> Result<()> {
    for command in COMMANDS.files() {
        let path = agent_folder.join(FOLDER).join(command.path());
        let wanted = stamped(&String::from_utf8_lossy(command.contents()));
        match disk::read_text(&path)? {
            Some(present) if present.replace("\r\n", "\n") == wanted => {}
            Some(present) if !is_unedited(&present) => plan.kept.push(path),
            _ => plan.changes.push(FileChange { path, content: Some(wanted) }),
        }
    }
    Ok(())
}

pub(super) fn remove(agent_folder: &Path, plan: &mut Plan) {
    let entries = fs::read_dir(agent_folder.join(FOLDER)).into_iter().flatten().flatten();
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
