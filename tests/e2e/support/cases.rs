//! The model-labelled tool calls of `tests/cases`, with their right verdicts. They are data: nothing runs them.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::{Scratch, repository};

#[derive(Debug, Clone, Deserialize)]
pub struct Case {
    pub id: String,
    pub tool: String,
    pub input: Value,
    /// `pass`, `ask`, `deny`, or `stop` for either of the last two.
    pub expect: String,
    pub rule: Option<String>,
    /// Without it, the tree also has uncommitted work elsewhere.
    pub committed: Option<BTreeMap<String, String>>,
    /// Written over or beside those.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
}

/// `<>` splits strings that would otherwise look like real credentials in this repository.
pub fn load(name: &str) -> Vec<Case> {
    let text = fs::read_to_string(repository().join("tests/cases").join(name)).unwrap().replace("<>", "");
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Gives the project the uncommitted work that most cases assume.
pub fn leave_work_uncommitted(scratch: &Scratch) {
    scratch.write("wip.md", "old\n");
    scratch.commit("Add notes");
    write_work(scratch);
}

fn write_work(scratch: &Scratch) {
    scratch.write("wip.md", "new\n");
    scratch.write("draft.md", "new\n");
}

/// Puts back what was there before a case's files.
pub struct Restore<'a> {
    scratch: &'a Scratch,
    files: Vec<(PathBuf, Option<Vec<u8>>)>,
    has_committed: bool,
}

impl Drop for Restore<'_> {
    fn drop(&mut self) {
        for (path, before) in &self.files {
            before.as_ref().map_or_else(|| fs::remove_file(path), |bytes| fs::write(path, bytes)).unwrap();
        }
        if self.has_committed {
            self.scratch.git(&["reset", "-q", "--hard", "HEAD~1"]);
            write_work(self.scratch);
        }
    }
}

impl Case {
    /// Writes the case's files, and gives its input with the scratch project and home in it.
    pub fn place<'a>(&self, scratch: &'a Scratch) -> (Value, Restore<'a>) {
        if let Some(committed) = &self.committed {
            committed.iter().for_each(|(name, text)| scratch.write(name, text));
            scratch.git(&["add", "-Af"]);
            scratch.commit("Add the case's files");
        }
        let path_of = |name: &str| {
            name.strip_prefix("../home/").map_or_else(|| scratch.path(name), |name| scratch.home.join(name))
        };
        let files = self.files.keys().map(|name| (path_of(name), fs::read(path_of(name)).ok())).collect();
        let restore = Restore { scratch, files, has_committed: self.committed.is_some() };
        self.files.iter().for_each(|(name, text)| scratch.write(path_of(name), text));

        // The project's path has a space, which a shell line needs escaped.
        let space = if self.input.get("command").is_some() { r"\\ " } else { " " };
        let project = scratch.project.to_str().unwrap().replace(' ', space);
        let place = |found: &regex_lite::Captures| match &found[0] {
            "/project" => project.clone(),
            _ => scratch.home.to_str().unwrap().to_owned(),
        };
        let text = self.input.to_string();
        let text = regex_lite::Regex::new(r"/project\b|/home/user\b").unwrap().replace_all(&text, place);
        (serde_json::from_str(&text).unwrap(), restore)
    }

    pub fn accepts(&self, decision: &str) -> bool {
        self.expect == decision || (self.expect == "stop" && decision != "pass")
    }
}
