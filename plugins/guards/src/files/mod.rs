//! Guards on what a call does to files: secrets, the project's standards, and tenter itself.

mod access;
mod change;
mod copying;
mod directives;
mod editors;
mod git;
mod names;
mod programs;
mod protection;
mod scripts;
mod secrets;
mod settings;
mod silencers;
mod source;
mod substitutions;

use std::collections::BTreeMap;

use tenter_sdk::paths::{self, Place};
use tenter_sdk::shell::SimpleCommand;
use tenter_sdk::{Decision, Result, event};

use crate::words::listed;
use access::{Access, Text, Use};
use protection::Protected;

/// Collects decisions, at most one for each rule.
#[derive(Default)]
struct Judge {
    decisions: Vec<Decision>,
    protected: Protected,
    /// What the line appends, by file. It is judged in one piece, since each look reads the whole file.
    appended: BTreeMap<String, (Place, String)>,
    /// The folders that deleted entries are in, by the way that the line names them.
    folders: BTreeMap<(Option<String>, String), Place>,
}

pub fn judge_shell(commands: &[SimpleCommand], decisions: &mut Vec<Decision>) -> Result<()> {
    let mut judge = Judge::default();
    for command in commands {
        judge.command(&substitutions::resolved(command, commands));
    }
    for (place, text) in std::mem::take(&mut judge.appended).into_values() {
        judge.content(&place, &Text::Appended(text));
    }
    decisions.append(&mut judge.decisions);
    Ok(())
}

pub fn judge_tool() -> Result<Vec<Decision>> {
    let mut judge = Judge::default();
    let name = event::agent_tool().unwrap_or_default();
    match event::tool().unwrap_or_default().as_str() {
        "write_file" => {
            // Not through `event::edits`, whose list of lines takes a hundred times the memory of short lines.
            (0..).zip(&event::places()).for_each(|(index, place)| judge.edit(index, place));
        }
        // These give names, not content.
        _ if listed("Glob LS glob list_directory list_dir", &name) => {}
        "mcp" => {
            if let Some(access) = mcp_access(&name) {
                judge.places(access);
                if access == Access::Write {
                    judge.add(change::credential("the call", "", &event::input()?.to_string(), |_| false));
                }
            }
        }
        _ => {
            judge.places(Access::Read);
            for glob in event::search_globs() {
                judge.add(names::glob_samples(&glob).iter().find_map(|name| secrets::judge(name, name)));
            }
        }
    }
    Ok(judge.decisions)
}

pub fn judge_config_change() -> Result<Vec<Decision>> {
    let veto = |why: String| {
        Decision::deny("hooks-off", format!("These settings would switch tenter off: {why}"))
            .instead("Keep tenter's hooks. The user can remove them from their own terminal.")
    };
    Ok(event::hooks_off().map(veto).into_iter().collect())
}

/// What an MCP tool does to the paths that it is given, going by the verb in its name.
fn mcp_access(name: &str) -> Option<Access> {
    let mut spaced = String::new();
    for letter in name.rsplit("__").next().unwrap_or(name).chars() {
        if letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    let has = |words| spaced.split(' ').any(|word| listed(words, word));
    if has("list ls info stat tree exists metadata glob") || has("create") && has("directory folder") {
        None
    } else if has("delete remove move rename") {
        Some(Access::Delete)
    } else if has("write edit create update append patch put save replace insert modify") {
        Some(Access::Write)
    } else {
        Some(Access::Read)
    }
}

impl Judge {
    fn add(&mut self, decisions: impl IntoIterator<Item = Decision>) {
        for decision in decisions {
            if !self.decisions.iter().any(|known| known.rule == decision.rule) {
                self.decisions.push(decision);
            }
        }
    }

    fn places(&mut self, access: Access) {
        event::places().iter().for_each(|place| self.place(place, access));
    }

    fn place(&mut self, place: &Place, access: Access) {
        let objections = self.objections(place, access);
        self.add(objections);
    }

    fn objections(&self, place: &Place, access: Access) -> Vec<Decision> {
        let (shown, mut found) = (names::shown(place), Vec::new());
        let harmless = access == Access::Adjust || access == Access::Delete && !place.exists();
        // A folder called .env is a Python environment.
        if !harmless && (place.kind != "folder" || place.real.ends_with("/.ssh")) {
            let by_target = || secrets::judge(&place.real, shown);
            found.extend(
                secrets::judge(&place.path, shown).or_else(|| (place.real != place.path).then(by_target)?),
            );
        }
        if access != Access::Read {
            found.extend(self.protected.judge(place, access));
            found.extend(change::judge_name(place, access));
        }
        found
    }

    fn edit(&mut self, index: u32, place: &Place) {
        let Some(after) = event::proposed_content(index) else { return self.place(place, Access::Delete) };
        self.place(place, Access::Write);
        let before = event::present_content(index).unwrap_or_default();
        self.add(change::judge_header(place, &before));
        self.add(change::judge(place, &before, &after));
    }

    fn command(&mut self, command: &SimpleCommand) {
        self.add(protection::judge_command(command));
        self.add(silencers::judge(command));
        for used in access::uses(command) {
            if command.remote.is_none() {
                self.local_use(&used, command.folder.as_deref());
            } else if matches!(used.access, Access::Read | Access::Write | Access::Output) {
                self.add(secrets::judge(&used.path, &used.path));
            }
        }
    }

    fn local_use(&mut self, used: &Use, folder: Option<&str>) {
        if used.access == Access::Delete && self.is_ordinary_entry(&used.path, folder) {
            return;
        }
        let place = paths::resolve(&used.path, folder);
        self.place(&place, used.access);
        match &used.text {
            _ if used.access != Access::Write => {}
            Text::Appended(text) => {
                let (_, all) = self.appended.entry(place.real.clone()).or_insert((place, String::new()));
                all.extend([if all.is_empty() { "" } else { "\n" }, text]);
            }
            text => self.content(&place, text),
        }
    }

    /// Deleting an entry follows no link, so its folder and its name mostly decide. A glob can match 100,000.
    fn is_ordinary_entry(&mut self, path: &str, folder: Option<&str>) -> bool {
        let Some((parent, name)) =
            path.rsplit_once('/').filter(|(_, name)| !matches!(*name, "" | "." | ".."))
        else {
            return false;
        };
        let key = (folder.map(String::from), format!("{parent}/"));
        let parent = self.folders.entry(key).or_insert_with_key(|(_, parent)| paths::resolve(parent, folder));
        let below = |folder: &str| format!("{}/{name}", folder.trim_end_matches('/'));
        let entry = Place {
            path: below(&parent.path),
            real: below(&parent.real),
            relative: below(&parent.relative),
            kind: "file".into(),
            tenters_own: parent.tenters_own || name.to_ascii_lowercase().starts_with("tenter."),
            zone: parent.zone.clone(),
        };
        self.objections(&entry, Access::Delete).is_empty()
    }

    fn content(&mut self, place: &Place, text: &Text) {
        let present = present_text(place);
        self.add(change::judge_header(place, &present));
        match text {
            Text::Unknown => {}
            Text::Whole(text) => self.add(change::judge(place, &present, text)),
            Text::Appended(text) => self.add(change::judge(place, &present, &format!("{present}\n{text}"))),
            Text::Replaced(pairs) => {
                // What cannot be applied as plain text is judged at the end of the file, in no section.
                let (mut before, mut after) = (present.clone(), present);
                for (old, new) in pairs {
                    if old.len() > 3 && after.contains(old.as_str()) {
                        after = after.replacen(old.as_str(), new, 1);
                    } else {
                        before.extend(["\n[]\n", old.as_str()]);
                        after.extend(["\n[]\n", new.as_str()]);
                    }
                }
                self.add(change::judge(place, &before, &after));
            }
        }
    }
}

/// Empty for a file outside the `read` grant, so that all of what is written to it counts as new.
fn present_text(place: &Place) -> String {
    if !place.in_project() || place.kind != "file" {
        return String::new();
    }
    tenter_sdk::files::read_text(&place.relative).ok().flatten().unwrap_or_default()
}
