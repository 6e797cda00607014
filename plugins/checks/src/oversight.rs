//! Tells the user when a change makes the tests ask for less. That can be right, so it holds nothing.

use tenter_sdk::changes::{self, ChangedFile};
use tenter_sdk::{Finding, Result, snapshots};

use crate::folders::{extension, text_of};
use crate::settings::{Settings, regex};

const NAMES_SHOWN: usize = 10;

pub fn notes(settings: &Settings, changed: &[ChangedFile]) -> Result<Vec<Finding>> {
    if !snapshots::has_start() {
        return Ok(Vec::new());
    }
    let narrowed = narrowed_settings(settings)?.into_iter().map(|(path, line)| {
        Finding::note("tests-narrowed", format!("This changes which tests run: {line}")).file(path)
    });
    Ok(narrowed.chain(deleted_tests(settings, changed)?).collect())
}

/// Each is a runner's config file, with a new line in it that can leave tests out.
pub fn narrowed_settings(settings: &Settings) -> Result<Vec<(String, String)>> {
    let (files, narrowing) =
        (regex(&settings.patterns.runner_settings)?, regex(&settings.patterns.narrowing)?);
    let mut found = Vec::new();
    for path in changes::paths()?.into_iter().filter(|path| files.is_match(path) && snapshots::has_start()) {
        let (text, ranges) = (text_of(&path), changes::lines(&path)?);
        let mut new =
            (1..).zip(text.lines()).filter(|(number, _)| ranges.iter().any(|range| range.contains(*number)));
        // A new package's first test script takes nothing away.
        let is_new = snapshots::name_at_start(&path)?.is_none();
        let line =
            new.find(|(_, line)| narrowing.is_match(line) && !(is_new && path.ends_with("package.json")));
        found.extend(line.map(|(_, line)| (path, line.trim().to_owned())));
    }
    Ok(found)
}

fn deleted_tests(settings: &Settings, changed: &[ChangedFile]) -> Result<Vec<Finding>> {
    let patterns =
        settings.patterns.tests.iter().map(|pattern| regex(pattern)).collect::<Result<Vec<_>>>()?;
    let names_in = |text: &str| -> Vec<String> {
        let found = patterns.iter().flat_map(|pattern| pattern.captures_iter(text));
        found.filter_map(|groups| Some(groups.get(1)?.as_str().to_owned())).collect()
    };
    let is_code = |file: &&ChangedFile| {
        let mut others = settings.other_languages.values().flatten();
        settings.languages.values().any(|language| language.is_source(&file.path))
            || others.any(|ending| ending == extension(&file.path))
    };
    // Patterns are slow, so only the lines that went or came are searched, each with the one before it.
    let differing = |text: &str, other: &str| {
        let (lines, others): (Vec<_>, std::collections::HashSet<_>) =
            (text.lines().collect(), other.lines().collect());
        let differs = |index: usize| lines.get(index).is_some_and(|line| !others.contains(line));
        let near = lines.iter().enumerate().filter(|(index, _)| differs(*index) || differs(index + 1));
        near.map(|(_, line)| *line).collect::<Vec<_>>().join("\n")
    };
    let (mut gone, mut come) = (Vec::new(), Vec::new());
    for file in changed.iter().filter(is_code) {
        let (before, now) =
            (snapshots::text_at_start(&file.path).ok().flatten().unwrap_or_default(), text_of(&file.path));
        gone.push((&file.path, names_in(&differing(&before, &now))));
        come.extend(names_in(&differing(&now, &before)));
    }

    let mut notes = Vec::new();
    for (path, mut names) in gone {
        names.retain(|name| {
            come.iter().position(|other| other == name).map(|index| come.swap_remove(index)).is_none()
        });
        let more = names
            .len()
            .checked_sub(NAMES_SHOWN + 1)
            .map(|more| format!(" and {} more", more + 1))
            .unwrap_or_default();
        names.truncate(NAMES_SHOWN);
        let message = format!("Tests that were deleted or renamed: {}{more}", names.join(", "));
        notes.extend((!names.is_empty()).then(|| Finding::note("tests-deleted", message).file(path)));
    }
    Ok(notes)
}
