//! Names the cause of a failure that is not in the code, where the output shows it.

use tenter_failures::refused_path;
use tenter_sdk::{Finding, Level, Result, paths};

use crate::dependencies;
use crate::running::{Outcome, Run};
use crate::settings::{Settings, matches};

const PASS_ENV_HINT: &str = "Checks get few environment variables. If this one is set in the terminal, the user can \
    list it in tenter.toml, as `pass-env` under [plugins.checks].";

pub fn add(settings: &Settings, run: &Run, outcome: &Outcome, findings: &mut Vec<Finding>) -> Result<()> {
    let project = paths::project();
    let sandbox = |path: &str| {
        let message = format!(
            "{} could not write {path}: tenter's sandbox lets checks write only in the project and the temp folders.",
            run.title()
        );
        Finding::skipped("sandbox", message)
            .fix("The user can list its folder in tenter.toml, as `writable` under [plugins.checks].")
    };
    for finding in findings.iter_mut().filter(|finding| finding.level == Level::Error) {
        if let Some(path) = refused_path(&finding.message, &project) {
            *finding = sandbox(path);
        } else if matches(Some(&settings.patterns.missing_variable), &finding.message)? {
            finding.fix = Some(PASS_ENV_HINT.into());
        }
    }
    if findings.iter().any(|finding| finding.level == Level::Error) {
        return Ok(());
    }
    findings.extend(refused_path(&outcome.text, &project).map(sandbox));
    if matches(Some(&settings.patterns.missing_variable), &outcome.text)? {
        findings.push(
            Finding::note("variables", format!("{} speaks of a missing variable.", run.title()))
                .fix(PASS_ENV_HINT),
        );
    }
    Ok(())
}

/// For a run that an old failure has ended early.
pub fn rest_unchecked(settings: &Settings, run: &Run, outcome: &Outcome) -> Finding {
    let lacks_a_package = ["ModuleNotFoundError", "Cannot find module", "Cannot find package"]
        .iter()
        .any(|text| outcome.text.contains(text));
    let fix = lacks_a_package.then(|| {
        dependencies::advice(settings, &run.tool, &run.job.folder)
            .unwrap_or("Install the project's dependencies.".into())
    });
    let message =
        format!("A failure from before this change keeps {} from checking everything.", run.title());
    Finding { fix, ..Finding::skipped("old-failure", message) }
}
