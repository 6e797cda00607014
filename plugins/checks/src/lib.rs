//! Formats, lints, builds and tests. The languages are data in `plugin.d`; this code knows none of them.
//!
//! This crate is internal to tenter, and has no stable API. What is public is there for the fuzz targets.

mod bar;
mod cache;
mod coverage;
mod folders;
mod output;
mod plan;
mod runner;
mod settings;
#[cfg(test)]
mod tests;

use tenter_sdk::{Finding, Level, Result, changes, event, files};

use crate::cache::CleanResult;
use crate::runner::Runner;
use crate::settings::Moment;

pub use crate::coverage::read as read_coverage;
pub use crate::output::{problems as problems_in_output, tail as tail_of_output};
pub use crate::plan::Job;
pub use crate::settings::{Settings, Stage};

tenter_sdk::checks! { _ => run }
tenter_sdk::contexts! { "bar" => bar::status }

/// Runs the handler `LANGUAGE-edit` or `LANGUAGE-gate`.
fn run(handler: &str) -> Result<Vec<Finding>> {
    let settings = Settings::load()?;
    let name = handler.rsplit_once('-').map_or(handler, |(language, _)| language);
    let language = settings.languages.get(name).ok_or_else(|| format!("no language is called `{name}`"))?;
    if !language.enabled {
        return Ok(Vec::new());
    }

    let moment = if event::kind() == "stop" { Moment::Gate } else { Moment::Edit };
    let (jobs, mut findings) = plan::jobs(&settings, language, moment, &changes::files()?)?;
    let runner = Runner::new(&settings, name, language);
    findings.extend(match moment {
        Moment::Edit => after_edit(runner, jobs)?,
        Moment::Gate => at_gate(runner, jobs)?,
    });

    // Several steps may use one missing tool, or trip over one syntax error.
    let mut seen = std::collections::BTreeSet::new();
    findings.retain(|finding| {
        let rule = (finding.level == Level::Error && finding.line.is_none()).then(|| finding.rule.clone());
        seen.insert((finding.path.clone(), finding.line, finding.message.clone(), rule))
    });
    Ok(findings)
}

fn after_edit(mut runner: Runner, jobs: Vec<Job>) -> Result<Vec<Finding>> {
    let paths = changes::paths()?;
    let cached = CleanResult::new(runner.language, &jobs, &paths);
    if cached.holds()? {
        return Ok(Vec::new());
    }

    let before: Vec<_> = paths.iter().map(|path| files::read(path)).collect();
    runner.run(&jobs)?;
    if runner.findings.is_empty() && !runner.excused_lint {
        cached.record()?;
    }
    for (path, before) in paths.iter().zip(before) {
        if files::read(path) != before {
            let message =
                "The file was reformatted or fixed in place. Read it again before you next edit it.";
            runner.findings.insert(0, Finding::note("reformatted", message).file(path));
        }
    }
    Ok(runner.findings)
}

fn at_gate(mut runner: Runner, jobs: Vec<Job>) -> Result<Vec<Finding>> {
    runner.run(&jobs)?;
    let mut findings = runner.findings;
    for measurement in &runner.measurements {
        findings.extend(bar::judge(runner.settings, measurement)?);
    }
    if findings.iter().all(|finding| finding.level != Level::Error) {
        bar::record_pass(runner.settings, &runner.measurements)?;
    }
    Ok(findings)
}
