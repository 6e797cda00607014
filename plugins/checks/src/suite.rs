//! One project's tests: the affected ones first, and coverage only where the change calls for it.
//!
//! A run that selects or measures is not the project's own command, so it can fail only by a named test. For any
//! other failure, such as a coverage threshold, the plain command decides.

use serde::{Deserialize, Serialize};
use tenter_sdk::snapshots::Moment;
use tenter_sdk::state::{self, Scope};
use tenter_sdk::{Finding, Result};

use crate::blame::{self, Verdict};
use crate::measuring::Measuring;
use crate::running::{Ending, Outcome, Run};
use crate::settings::Settings;
use crate::{hints, memory, oversight, selection, start};

/// Below this, starting the runner twice costs more than an early answer gains.
const LONG_MILLISECONDS: u32 = 5000;
/// How often a run is repeated without the old failures that ended it.
const MOST_RESTARTS: usize = 3;

pub struct Suite<'a> {
    settings: &'a Settings,
    plain: Run<'a>,
    measuring: Measuring<'a>,
    habits: Habits,
    /// The test files that have run already, and what was found.
    done: Vec<String>,
    findings: Vec<Finding>,
    milliseconds: u32,
}

/// What earlier gates have learnt about the suite.
#[derive(Default, Serialize, Deserialize)]
struct Habits {
    milliseconds: Option<u32>,
    /// It fails unless all of it runs at once.
    is_indivisible: bool,
}

impl<'a> Suite<'a> {
    pub fn new(settings: &'a Settings, plain: Run<'a>) -> Result<Self> {
        let habits = state::get(Scope::Project, &habits_key(&plain)).ok().flatten().unwrap_or_default();
        let measuring = Measuring::new(settings, &plain)?;
        Ok(Self {
            settings,
            plain,
            measuring,
            habits,
            done: Vec::new(),
            findings: Vec::new(),
            milliseconds: 0,
        })
    }

    /// Gives the findings if the affected tests alone hold the turn.
    pub fn run_affected(&mut self) -> Result<Option<Vec<Finding>>> {
        let is_long = self.habits.milliseconds.is_none_or(|time| time >= LONG_MILLISECONDS);
        let tests = if is_long && self.plain.tool.can_select() {
            selection::affected(self.plain.job)?
        } else {
            Vec::new()
        };
        if tests.is_empty() {
            return Ok(None);
        }
        let selected = self.plain.selecting(self.settings, tests.clone())?;
        let Ok(outcome) = self.measuring.run_part(&selected) else { return Ok(None) };
        if outcome.names_a_test() {
            let verdict = blame::judge(self.settings, &selected, &outcome)?;
            if verdict.holds() {
                return Ok(Some(verdict.findings));
            }
            if !verdict.was_cut_short {
                (self.done, self.findings) = (tests, verdict.findings);
            }
        } else if outcome.ending == Ending::Passed {
            self.done = tests;
        }
        self.milliseconds = outcome.milliseconds;
        Ok(None)
    }

    pub fn main_run(&self) -> Result<Run<'a>> {
        Ok(match self.measuring.measured(&self.plain) {
            Some(measured) => measured,
            None if self.done.is_empty()
                || self.habits.is_indivisible
                || !self.plain.tool.has_option("skip") =>
            {
                self.plain.clone()
            }
            None => Run { tests: self.done.clone(), ..self.plain.clone() }.with("skip"),
        })
    }

    pub fn conclude(mut self, mut run: Run<'a>, mut outcome: Outcome) -> Result<Vec<Finding>> {
        while self.measuring.take(&run, &outcome)?.is_unavailable() {
            run = self.main_run()?;
            outcome = run.now(self.settings)?;
        }
        let was_split = run.has("skip");
        if outcome.has_failed() && !outcome.names_a_test() && run.options != self.plain.options {
            (run, self.milliseconds) = (self.plain.clone(), 0);
            outcome = run.now(self.settings)?;
            self.habits.is_indivisible |= was_split && outcome.ending == Ending::Passed;
        }
        self.habits.milliseconds =
            Some(outcome.milliseconds + if run.has("skip") { self.milliseconds } else { 0 });
        let mut repeat = if run.has("skip") { run } else { self.plain.clone() };
        if !repeat.has("skip") {
            self.findings.clear();
        }
        if outcome.ending == Ending::Passed {
            state::set(Scope::Project, &habits_key(&self.plain), &self.habits).ok();
            if self.findings.is_empty() {
                memory::keep_pass(self.settings, self.plain.job)?;
            }
        }

        let mut verdict = blame::judge(self.settings, &repeat, &outcome)?;
        for _ in 0..MOST_RESTARTS {
            let Some(next) = without_old_failures(&repeat, &verdict) else { break };
            self.findings.append(&mut verdict.findings);
            let run = self.measuring.measured_anew(&next).unwrap_or_else(|| next.clone());
            outcome = run.now(self.settings)?;
            self.measuring.take(&run, &outcome)?;
            (verdict, repeat) = (blame::judge(self.settings, &next, &outcome)?, next);
        }
        if verdict.was_cut_short {
            verdict.findings.push(hints::rest_unchecked(self.settings, &repeat, &outcome));
        }
        if !verdict.holds() {
            verdict.findings.extend(self.run_unfiltered()?);
        }
        let ran_to_its_end =
            matches!(outcome.ending, Ending::Passed | Ending::NothingToDo) || outcome.names_a_test();
        if !verdict.holds() && !verdict.was_cut_short && ran_to_its_end {
            verdict.findings.extend(self.without_tests(&outcome)?);
            verdict.findings.extend(self.measuring.judge(&repeat)?);
        }
        Ok([self.findings, verdict.findings].concat())
    }

    /// If the change has told the runner to leave tests out, those must not be ones that it broke.
    fn run_unfiltered(&self) -> Result<Vec<Finding>> {
        if !self.plain.tool.has_option("unfiltered")
            || oversight::narrowed_settings(self.settings)?.is_empty()
        {
            return Ok(Vec::new());
        }
        let unfiltered = self.plain.clone().with("unfiltered");
        let outcome = unfiltered.now(self.settings)?;
        if !outcome.names_a_test() {
            memory::keep_outcome(self.settings, &unfiltered, Moment::Now, &outcome)?;
            return Ok(Vec::new());
        }
        let mut findings = blame::judge(self.settings, &unfiltered, &outcome)?.findings;
        findings.retain(|finding| finding.level == tenter_sdk::Level::Error);
        let fix = "This test passed before the change. Make it pass: leaving it out of the runner's options does not count.";
        Ok(findings.into_iter().map(|finding| finding.fix(fix)).collect())
    }

    /// What to say if the runner found no tests although there are some.
    fn without_tests(&self, outcome: &Outcome) -> Result<Option<Finding>> {
        let has_tests = || Ok::<_, tenter_sdk::Error>(!selection::test_files(self.plain.job)?.is_empty());
        let is_unexpected = outcome.ending == Ending::NothingToDo
            && self.done.is_empty()
            && self.plain.tool.is_unadopted
            && has_tests()?;
        let fix = "Install the test runner, or have the user record the command under [settings.checks.project.test].";
        Ok(is_unexpected.then(|| {
            Finding::skipped("no-tests", format!("{} ran none of the project's tests.", self.plain.title()))
                .fix(fix)
        }))
    }
}

fn habits_key(run: &Run) -> String {
    format!("suite-1-{}-{}", run.tool.name, run.job.folder)
}

/// None if there is nothing to gain, or the runner cannot leave tests out.
fn without_old_failures<'a>(run: &Run<'a>, verdict: &Verdict) -> Option<Run<'a>> {
    let mut next = if run.has("without") { run.clone() } else { run.clone().with("without") };
    next.failed_names.extend(verdict.old_tests.iter().filter(|name| start::is_a_plain_name(name)).cloned());
    (verdict.was_cut_short && next.has("without") && next.failed_names != run.failed_names).then_some(next)
}
