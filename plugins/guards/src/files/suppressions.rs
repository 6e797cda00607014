//! Tells the user, when the turn ends, of the suppressions that it added with a reason.

use tenter_sdk::{Finding, Result, changes, files, snapshots};

use super::change::added_suppressions;
use super::directives::SIGNS;

pub fn list() -> Result<Vec<Finding>> {
    let mut notes = Vec::new();
    for file in changes::files()?.into_iter().filter(|file| !file.deleted && snapshots::has_start()) {
        let text = files::read_text(&file.path).ok().flatten().unwrap_or_default();
        if !SIGNS.split(' ').any(|sign| text.contains(sign)) {
            continue;
        }
        let before =
            snapshots::name_at_start(&file.path)?.and_then(|name| snapshots::text_at_start(&name).ok()?);
        let mut lines = added_suppressions(&file.path, &before.unwrap_or_default(), &text);
        lines.dedup();
        for line in lines {
            let written = text.lines().nth(line - 1).unwrap_or_default().trim();
            let note = Finding::note("suppression", format!("A finding is suppressed here: {written}"));
            notes.push(note.file(&file.path).line(u32::try_from(line).unwrap_or_default()));
        }
    }
    Ok(notes)
}
