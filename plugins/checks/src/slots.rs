//! What fills each slot of a tool's arguments.

use std::collections::BTreeSet;

use tenter_sdk::Result;

use crate::folders::{self, file_name, join, parent, stem, within, working};
use crate::running::Run;

impl Run<'_> {
    pub fn values(&self, slot: &str, out: &str) -> Result<Vec<String>> {
        let folder = self.job.folder.as_str();
        let each = |paths: &[String], value: &dyn Fn(&str) -> String| {
            paths.iter().map(|path| value(path)).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>()
        };
        let folder_of = |path: &str| working(parent(path)).unwrap_or(".").to_owned();
        Ok(match slot {
            "out" => vec![out.into()],
            "files" => self.files.clone(),
            "folders" => each(&self.files, &folder_of),
            "roots" => self.roots()?,
            "file-globs" => each(&self.files, &|path| format!("**/{}", as_glob(file_name(path)))),
            "tests" => self.tests.clone(),
            "test-folders" => each(&self.tests, &folder_of),
            "test-globs" => each(&self.tests, &|path| as_glob(within(folder, path))),
            "test-stems" => each(&self.tests, &|path| stem(path).to_owned()),
            "test-list" => {
                vec![each(&self.tests, &|path| format!("*/{}", as_glob(within(folder, path)))).join(" ")]
            }
            "failed-names" => vec![format!("^({})$", self.failed_names.join("|"))],
            _ => {
                let value = self.job.language.and_then(|language| language.values.get(slot));
                let value =
                    value.ok_or_else(|| format!("nothing fills the slot `{slot}` of {}", self.tool.name))?;
                vec![folders::manifest_value(value, folder)?]
            }
        })
    }

    /// The top folders that hold the touched files. Tests count only if nothing else was touched.
    fn roots(&self) -> Result<Vec<String>> {
        let folder = self.job.folder.as_str();
        let tests = self.job.language.map(|language| language.test_file_pattern()).transpose()?.flatten();
        let code: Vec<_> = self
            .files
            .iter()
            .filter(|path| !tests.as_ref().is_some_and(|tests| tests.is_match(path)))
            .collect();
        let files = if code.is_empty() { self.files.iter().collect() } else { code };
        let tops: Option<BTreeSet<_>> =
            files.iter().map(|path| Some(join(folder, within(folder, path).split_once('/')?.0))).collect();
        let whole = || vec![working(folder).unwrap_or(".").to_owned()];
        Ok(tops.filter(|tops| !tops.is_empty()).map_or_else(whole, Vec::from_iter))
    }
}

/// A glob for this name alone, in a form that every runner reads alike.
fn as_glob(name: &str) -> String {
    name.chars()
        .map(|letter| if letter.is_alphanumeric() || "/._".contains(letter) { letter } else { '?' })
        .collect()
}
