//! Running all of a plugin's cases, each in a project of its own, and telling how they went.

use std::path::{Path, PathBuf};

use tenter_core::digest::Digest;
use tenter_core::error::{Error, Result};
use tenter_core::text::{hang, one_line};
use tenter_core::toml_file::TomlFile;
use tenter_policy::{Config, Manifest};

use super::toml_files;
use crate::authoring::build::{PluginFolder, read_component};
use crate::authoring::cases::Case;
use crate::authoring::seen::Seen;
use crate::authoring::trial::Trial;
use crate::authoring::{cases, rehearsal};
use crate::catalog::read_manifest;
use crate::console::say;

const INDENT: usize = 6;

struct Subject {
    path: PathBuf,
    digest: Digest,
    manifest: Manifest,
}

/// Whether every case passed.
pub(crate) fn run(folder: &PluginFolder, component: Option<&Path>) -> Result<bool> {
    // First, so that a slip in a case does not wait for a build.
    let files = read_cases(&folder.path.join("tests"))?;
    match component {
        Some(_) => folder.build(component)?,
        None => folder.build_if_stale()?,
    }
    let path = std::path::absolute(folder.product()).map_err(Error::caused_by)?;
    let bytes = read_component(&path)?;
    let manifest = read_manifest(&bytes, &folder.product().display().to_string())?;
    let subject = Subject { path, digest: Digest::of(&bytes), manifest };

    let (mut passed, mut failed) = (0, 0);
    for (file, cases) in &files {
        for (index, case) in cases.iter().enumerate() {
            let (problems, seen) = subject.judge(case, file, &index.to_string());
            report(case, &problems, &seen);
            if problems.is_empty() { passed += 1 } else { failed += 1 }
        }
    }
    say(format_args!("{passed} passed, {failed} failed"));
    Ok(failed == 0)
}

fn read_cases(folder: &Path) -> Result<Vec<(TomlFile, Vec<Case>)>> {
    let mut files = Vec::new();
    for path in toml_files(folder)? {
        let Some(file) = TomlFile::read(&path)? else { continue };
        let cases = cases::parse(&file)?;
        files.push((file, cases));
    }
    if files.iter().all(|(_, cases)| cases.is_empty()) {
        let error = Error::new(format_args!("there are no cases in {}", folder.display()));
        return Err(error.hint("Write a [[case]] with a name, an event and `expect` in a .toml file there."));
    }
    Ok(files)
}

impl Subject {
    /// What went wrong, each at its line of `file`, whose case number `index` this is.
    fn judge(&self, case: &Case, file: &TomlFile, index: &str) -> (Vec<Error>, Seen) {
        let mut config = Config::default();
        if !case.settings.is_empty() {
            config.file = TomlFile::new("invalid settings", "");
            config.settings.insert(self.manifest.name.clone(), case.settings.clone());
        }
        let trial = match Trial::new(&self.path, self.digest, self.manifest.clone(), config) {
            Ok(trial) => trial,
            Err(error) => {
                return (vec![file.error_at(&["case", index, "settings"], error.message())], Seen::default());
            }
        };
        match rehearsal::play(case, &trial.workspace) {
            Ok(seen) => {
                let differences = case.expect.differences(&seen, &trial.workspace.project.root).into_iter();
                (
                    differences
                        .map(|(key, text)| file.error_at(&["case", index, "expect", key], text))
                        .collect(),
                    seen,
                )
            }
            Err(error) => (vec![file.error_at(&["case", index], error)], Seen::default()),
        }
    }
}

fn report(case: &Case, problems: &[Error], seen: &Seen) {
    let detail = |text: &str| say(format_args!("{:INDENT$}{}", "", hang(text, INDENT)));
    let section = |title: &str, text: &str| {
        if !text.trim().is_empty() {
            detail(&hang(&format!("{title}:\n{}", text.trim_start_matches('\n')), 2));
        }
    };
    let (failed, errors) = (!problems.is_empty(), seen.errors.join("\n"));
    say(format_args!("{:INDENT$}{}", if failed { "FAIL" } else { "ok" }, one_line(&case.name)));
    if failed {
        problems.iter().for_each(|problem| detail(&problem.message()));
        if seen.is_idle {
            detail("No handler ran: this event meets no handler's conditions in plugin.toml.");
        }
        section("It said", &seen.text);
        section("Error", &errors);
    }
    section("Notices", &seen.notices.join("\n"));
    let is_shown = failed && (errors.contains(seen.log.trim()) || seen.text == seen.log);
    if !is_shown {
        section("Log", &seen.log);
    }
}
