//! Formats, lints, builds and tests. The languages and their tools are data in `plugin.d`.
//!
//! This crate is internal to tenter, and has no stable API. What is public is there for the fuzz targets.

mod adoption;
mod bar;
mod blame;
mod cache;
mod coverage;
mod dependencies;
mod discovery;
mod edit;
mod folders;
mod gaps;
mod gate;
mod hints;
mod logic;
mod measuring;
mod memory;
mod output;
mod oversight;
mod pairing;
mod plan;
mod recorded;
mod running;
mod selection;
mod settings;
mod slots;
mod start;
mod suite;
#[cfg(test)]
mod tests;
mod tools;

use tenter_sdk::{Finding, Level, Result, changes};

use crate::settings::Moment;

pub use crate::coverage::read as read_coverage;
pub use crate::output::{Printed, problems as problems_in_output, tail as tail_of_output};
pub use crate::settings::Settings;

tenter_sdk::checks! { _ => run }
tenter_sdk::contexts! { "bar" => bar::status, "commands" => discovery::propose, "gaps" => gaps::in_project }

/// Runs the handler `LANGUAGE-edit`, `LANGUAGE-gate` or `project-gate`.
fn run(handler: &str) -> Result<Vec<Finding>> {
    let (settings, changed) = (Settings::load()?, changes::files()?);
    let mut findings = match handler.rsplit_once('-') {
        Some(("project", _)) => {
            let mut findings = gate::run(&settings, &recorded::jobs(&settings, &changed)?)?;
            findings.extend(gaps::in_changes(&settings, &changed)?);
            findings.extend(oversight::notes(&settings, &changed)?);
            findings
        }
        Some((name, moment)) if let Some(language) = settings.languages.get(name) => {
            let moment = if moment == "gate" { Moment::Gate } else { Moment::Edit };
            let (jobs, mut findings) = plan::jobs(&settings, language, moment, &changed)?;
            findings.extend(match moment {
                Moment::Edit => edit::run(&settings, language, &jobs)?,
                Moment::Gate => gate::run(&settings, &jobs)?,
            });
            findings
        }
        _ => return Err(format!("no language has the check `{handler}`").into()),
    };

    // Several steps may use one missing tool, or trip over one syntax error.
    let mut seen = std::collections::BTreeSet::new();
    findings.retain(|finding| {
        let rule = (finding.level == Level::Error && finding.line.is_none()).then(|| finding.rule.clone());
        seen.insert((finding.path.clone(), finding.line, finding.message.clone(), rule))
    });
    Ok(findings)
}
