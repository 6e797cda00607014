//! Says what nothing checks.

use std::collections::BTreeMap;

use tenter_sdk::changes::ChangedFile;
use tenter_sdk::{Finding, Result, files};

use crate::discovery;
use crate::folders::extension;
use crate::settings::Settings;

/// The least part of a project's source files, in percent, that a language needs for `doctor` to speak of it.
const NOTABLE_SHARE: usize = 10;

/// The paths among these that neither a language's steps nor a recorded command can check, by language.
fn unchecked<'a>(
    settings: &'a Settings,
    paths: impl Iterator<Item = &'a String>,
) -> BTreeMap<&'a String, Vec<&'a String>> {
    let mut found: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in
        paths.filter(|path| !settings.project.iter().any(|(name, recorded)| recorded.may_check(name, path)))
    {
        let language = settings
            .other_languages
            .iter()
            .find(|(_, endings)| endings.iter().any(|ending| ending == extension(path)));
        language.into_iter().for_each(|(name, _)| found.entry(name).or_default().push(path));
    }
    found
}

fn advice(settings: &Settings) -> Result<String> {
    let found = discovery::find()?.into_iter().find(|command| command.name.contains("test"));
    Ok(match found.filter(|_| settings.project.is_empty()) {
        Some(command) => format!("The user can run `tenter init`, which records `{}`.", command.run.join(" ")),
        None => "The user can record the project's command in tenter.toml, as `run` under [settings.checks.project.test].".into(),
    })
}

pub fn in_changes(settings: &Settings, changed: &[ChangedFile]) -> Result<Vec<Finding>> {
    let finding = |(language, paths): (&String, Vec<&String>)| {
        let more = if paths.len() > 1 { format!(" and {} more", paths.len() - 1) } else { String::new() };
        let message = format!(
            "Nothing builds or tests {language} here ({}{more}).",
            paths.first().map_or("", |path| path.as_str())
        );
        Ok(Finding::skipped("no-checks", message).fix(advice(settings)?))
    };
    unchecked(settings, changed.iter().map(|file| &file.path)).into_iter().map(finding).collect()
}

/// For `tenter doctor`, a problem on each line.
pub fn in_project() -> Result<String> {
    let (settings, all) = (Settings::load()?, files::find("**")?);
    let missed = unchecked(&settings, all.iter());
    let known = all
        .iter()
        .filter(|path| settings.languages.values().any(|language| language.is_source(path)))
        .count();
    let total = known + missed.values().map(Vec::len).sum::<usize>();
    let mut lines = Vec::new();
    for (language, _) in missed.iter().filter(|(_, paths)| paths.len() * 100 >= total * NOTABLE_SHARE) {
        lines.push(format!(
            "the gate does not build or test this project's {language}. {}",
            advice(&settings)?
        ));
    }
    let absent = settings.dependencies.values().filter_map(|dependencies| dependencies.absence(""));
    lines.extend(absent.map(|advice| {
        format!("the project's dependencies are not installed, so the gate cannot run its tools. {advice}")
    }));
    Ok(lines.join("\n"))
}
