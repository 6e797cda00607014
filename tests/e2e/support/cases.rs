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
    #[serde(default)]
    pub files: BTreeMap<String, String>,
}

/// `<>` splits strings that would otherwise look like real credentials in this repository.
pub fn load(name: &str) -> Vec<Case> {
    let text = fs::read_to_string(repository().join("tests/cases").join(name)).unwrap().replace("<>", "");
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Puts back what was there before a case's files.
pub struct Restore(Vec<(PathBuf, Option<Vec<u8>>)>);

impl Drop for Restore {
    fn drop(&mut self) {
        for (path, before) in &self.0 {
            before.as_ref().map_or_else(|| fs::remove_file(path), |bytes| fs::write(path, bytes)).unwrap();
        }
    }
}

impl Case {
    /// Writes the case's files, and gives its input with the scratch project and home in it.
    pub fn place(&self, scratch: &Scratch) -> (Value, Restore) {
        let before = self.files.keys().map(|name| (scratch.path(name), fs::read(scratch.path(name)).ok()));
        let restore = Restore(before.collect());
        self.files.iter().for_each(|(name, text)| scratch.write(name, text));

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
