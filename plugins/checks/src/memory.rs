//! Remembers the gate's results by their inputs, so that an unchanged tree runs nothing again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tenter_sdk::snapshots::{self, Moment};
use tenter_sdk::state::{self, Scope};
use tenter_sdk::{Finding, Level, Result, event, paths, process, settings, terminal};

use crate::dependencies;
use crate::folders::working;
use crate::plan::Job;
use crate::running::{Outcome, Run};
use crate::settings::Settings;
use crate::tools::Tool;

/// A result also depends on what no fingerprint shows, such as a database, which a failure is more often about.
const PASS_KEPT_FOR: Duration = Duration::from_secs(24 * 60 * 60);
const FAILURE_KEPT_FOR: Duration = Duration::from_secs(30 * 60);

/// When `tenter gate` last ran. Whoever runs it may have mended something unseen, so earlier failures are stale.
const RUN_BY_HAND: &str = "run-by-hand-1";

/// A place in the memory, for one fact about one job.
pub struct Slot {
    key: String,
    /// What is installed. Checks can change that themselves, so it is taken anew when a fact is stored.
    surroundings: u64,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    fact: T,
    is_failure: bool,
    at: SystemTime,
    surroundings: u64,
}

#[derive(Serialize, Deserialize)]
struct StoredFinding(u8, String, String, Option<String>, Option<u32>, Option<String>);

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Slot {
    /// `about` tells the fact from the job's others.
    pub fn new(settings: &Settings, job: &Job, about: impl Hash) -> Self {
        let names: Vec<_> = job.tools.iter().map(|tool| &tool.name).collect();
        let surroundings = job.tools.iter().map(|tool| {
            (
                process::fingerprint(&tool.name, working(&job.folder)),
                dependencies::stamps(settings, tool, &job.folder),
            )
        });
        Self {
            key: format!(
                "gate-1-{:016x}",
                hash((paths::project(), settings::json(), &job.step, &job.folder, names, about))
            ),
            surroundings: hash(surroundings.collect::<Vec<_>>()),
        }
    }

    pub fn get<T: DeserializeOwned>(&self) -> Option<T> {
        let stored: Stored<T> = state::get(Scope::Cache, &self.key).ok()??;
        let kept_for = if stored.is_failure { FAILURE_KEPT_FOR } else { PASS_KEPT_FOR };
        let by_hand: Option<SystemTime> = state::get(Scope::Project, RUN_BY_HAND).ok()?;
        let is_fresh = stored.at.elapsed().is_ok_and(|age| age < kept_for)
            && !(stored.is_failure && by_hand > Some(stored.at));
        (is_fresh && stored.surroundings == self.surroundings).then_some(stored.fact)
    }

    /// If this fails, the step only runs again.
    pub fn set<T: Serialize>(&self, fact: T, is_failure: bool) {
        let stored = Stored { fact, is_failure, at: SystemTime::now(), surroundings: self.surroundings };
        if let Err(error) = state::set(Scope::Cache, &self.key, &stored) {
            terminal::log(&format!("cannot remember a result: {error}"));
        }
    }
}

fn verdict_slot(settings: &Settings, job: &Job) -> Result<Slot> {
    let trees = [
        snapshots::fingerprint(Moment::Start, &job.inputs)?,
        snapshots::fingerprint(Moment::Now, &job.inputs)?,
    ];
    let files = job.tools.iter().any(Tool::works_on_files).then_some(&job.files);
    Ok(Slot::new(settings, job, ("verdict", trees, files, event::session().is_some())))
}

pub fn verdict(settings: &Settings, job: &Job) -> Result<Option<Vec<Finding>>> {
    let finding = |StoredFinding(level, rule, message, path, line, fix)| {
        let level = [Level::Note, Level::Skipped]
            .into_iter()
            .find(|known| *known as u8 == level)
            .unwrap_or(Level::Error);
        Finding { level, rule, message, path, line, fix }
    };
    let stored: Option<Vec<StoredFinding>> = verdict_slot(settings, job)?.get();
    let Some(mut findings) = stored.map(|findings| findings.into_iter().map(finding).collect::<Vec<_>>())
    else {
        return Ok(None);
    };
    if let Some(first) = findings.iter_mut().find(|finding| finding.level == Level::Error) {
        let remark = "No file has changed, so this is the last result. If you mended something else, run `tenter gate` first.";
        first.fix = Some(first.fix.take().map_or(remark.into(), |fix| format!("{fix} {remark}")));
    }
    Ok(Some(findings))
}

pub fn note_any_run_by_hand() {
    if event::session().is_none()
        && let Err(error) = state::set(Scope::Project, RUN_BY_HAND, &SystemTime::now())
    {
        terminal::log(&format!("cannot note this run: {error}"));
    }
}

pub fn keep_verdict(settings: &Settings, job: &Job, findings: &[Finding]) -> Result<()> {
    let stored = findings.iter().cloned().map(|Finding { level, rule, message, path, line, fix }| {
        StoredFinding(level as u8, rule, message, path, line, fix)
    });
    let is_failure = findings.iter().any(|finding| finding.level != Level::Note);
    verdict_slot(settings, job)?.set(stored.collect::<Vec<_>>(), is_failure);
    Ok(())
}

/// With no run, it is for the fact that the whole job passed.
fn outcome_slot(settings: &Settings, job: &Job, run: Option<&Run>, moment: Moment) -> Result<Slot> {
    let way = run.map(|run| {
        (
            &run.tool.name,
            &run.options,
            run.tool.works_on_files().then_some(&run.files),
            &run.tests,
            &run.failed_names,
        )
    });
    Ok(Slot::new(settings, job, ("outcome", snapshots::fingerprint(moment, &job.inputs)?, way)))
}

/// One turn's end is the next one's start, so this is often known without a run.
pub fn outcome_at_start(settings: &Settings, run: &Run) -> Result<Option<Outcome>> {
    let whole =
        outcome_slot(settings, run.job, None, Moment::Start)?.get().filter(|_| !run.has("unfiltered"));
    Ok(whole.or(outcome_slot(settings, run.job, Some(run), Moment::Start)?.get()))
}

pub fn keep_outcome(settings: &Settings, run: &Run, moment: Moment, outcome: &Outcome) -> Result<()> {
    outcome_slot(settings, run.job, Some(run), moment)?.set(outcome, outcome.has_failed());
    Ok(())
}

pub fn keep_pass(settings: &Settings, job: &Job) -> Result<()> {
    outcome_slot(settings, job, None, Moment::Now)?.set(Outcome::default(), false);
    Ok(())
}
