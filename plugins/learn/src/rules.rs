//! The agent's rule files: which entries they already hold, and a diff that adds the others.

use tenter_sdk::{Result, files, paths};

use crate::is_plain;

const HEADING: [&str; 2] = ["# Learned rules", ""];

/// Ties a rule to its entry, however the rule is worded.
pub fn marker(id: &str) -> String {
    format!("<!-- learn:{id} -->")
}

/// `learned.md`, `learned-2.md` and so on.
fn own_files() -> impl Iterator<Item = String> {
    std::iter::once(".claude/rules/learned.md".to_owned())
        .chain((2..1000).map(|number| format!(".claude/rules/learned-{number}.md")))
}

/// The text of every rule file.
pub fn present() -> Result<String> {
    let mut names = files::find(".claude/rules/**/*.md")?;
    // `find` leaves out what git ignores, as many projects do with this folder.
    names.extend(own_files().take_while(|path| paths::resolve(path, Some(&paths::project())).exists()));
    // A rule file may be a link to a shared one, which lies outside the grant.
    Ok(names.iter().filter_map(|path| files::read_text(path).ok().flatten()).collect())
}

/// A diff that appends the rules to the first file that can take them.
pub fn diff(rules: &[String]) -> Result<String> {
    for path in own_files() {
        let place = paths::resolve(&path, Some(&paths::project()));
        let text = if place.exists() {
            // git does not patch through a link.
            if place.kind != "file" || place.relative != path {
                continue;
            }
            files::read_text(&path)?
        } else {
            None
        };
        if let Some(diff) = append(&path, text.as_deref(), rules) {
            return Ok(diff);
        }
    }
    Err("every .claude/rules/learned-N.md is taken: merge them into one file".into())
}

/// git needs the file's last line as context, byte for byte. None if that line would not survive printing,
/// which escapes a carriage return or a tab.
fn append(path: &str, present: Option<&str>, rules: &[String]) -> Option<String> {
    let text = present.unwrap_or_default();
    let count = text.split_inclusive('\n').count();
    let last = text.split_inclusive('\n').next_back();
    let mut added: Vec<&str> = Vec::new();
    let mut body = String::new();
    match last.map(|line| (line.trim_end_matches('\n'), line.ends_with('\n'))) {
        None => added.extend(HEADING),
        Some((line, _)) if !line.chars().all(is_plain) => return None,
        Some((line, true)) => body = format!(" {line}\n"),
        Some((line, false)) => body = format!("-{line}\n\\ No newline at end of file\n+{line}\n"),
    }
    added.extend(rules.iter().map(String::as_str));
    let kept = count.min(1);
    let old = if present.is_some() { format!("a/{path}") } else { "/dev/null".to_owned() };
    let hunk = format!("@@ -{count},{kept} +{},{} @@", count.max(1), kept + added.len());
    // With no `diff --git` line, git takes the paths from the working folder, so a project may be a subfolder.
    Some(format!("--- {old}\n+++ b/{path}\n{hunk}\n{body}+{}\n", added.join("\n+")))
}
