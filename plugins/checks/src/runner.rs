//! Runs the jobs stage by stage, and decides what each result means.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use tenter_sdk::changes::{self, LineRange};
use tenter_sdk::process::{self, Command, Output};
use tenter_sdk::{Finding, Result, files, terminal};

use crate::bar::Bar;
use crate::coverage::{self, Measurement};
use crate::folders::{self, parent, working};
use crate::output::{self, Problem};
use crate::plan::Job;
use crate::settings::{Language, Settings, Stage, Tool, matches};

/// The jobs of one round run side by side. Two fixers of one file never share a round.
const ROUNDS: [&[Stage]; 4] =
    [&[Stage::Fix], &[Stage::Format], &[Stage::Build], &[Stage::Test, Stage::Check]];

/// Builds and test runners use every core themselves, so more at once would only cost memory.
const SIDE_BY_SIDE: usize = 4;

const PASS_ENV_HINT: &str = "If this passes in a terminal, it may need an environment variable that tests do \
    not get here. The user can list it in tenter.toml, as `pass-env` under [plugins.checks].";

pub struct Runner<'a> {
    pub settings: &'a Settings,
    pub language: &'a Language,
    pub findings: Vec<Finding>,
    pub measurements: Vec<Measurement>,
    /// Whether a lint finding was left out because its line is untouched.
    pub excused_lint: bool,
    name: &'a str,
    /// Folders whose code does not parse or build. Later steps would only say so again.
    broken: BTreeSet<String>,
    changed_lines: BTreeMap<String, Vec<LineRange>>,
    started: usize,
}

/// One of a job's tools, about to run.
struct Attempt<'a> {
    job: &'a Job,
    tool: &'a Tool,
    /// Where the tool is in the job's list.
    position: usize,
    /// Its folder for reports and caches.
    out: String,
}

impl<'a> Runner<'a> {
    pub fn new(settings: &'a Settings, name: &'a str, language: &'a Language) -> Self {
        Self {
            settings,
            language,
            findings: Vec::new(),
            measurements: Vec::new(),
            excused_lint: false,
            name,
            broken: BTreeSet::new(),
            changed_lines: BTreeMap::new(),
            started: 0,
        }
    }

    pub fn run(&mut self, jobs: &[Job]) -> Result<()> {
        for round in ROUNDS {
            let due =
                jobs.iter().filter(|job| round.contains(&job.stage) && !self.broken.contains(&job.folder));
            let mut waiting: VecDeque<(&Job, usize)> = due.map(|job| (job, 0)).collect();
            while !waiting.is_empty() {
                let mut attempts: Vec<Attempt> = Vec::new();
                let mut commands = Vec::new();
                while attempts.len() < SIDE_BY_SIDE
                    && let Some((job, from)) = waiting.pop_front()
                {
                    if let Some(attempt) = self.first_installed(job, from)? {
                        commands.push(self.command(&attempt)?);
                        attempts.push(attempt);
                    }
                }
                let names: Vec<_> = attempts.iter().map(|attempt| attempt.tool.name.as_str()).collect();
                terminal::progress(&names.join(", "));
                for (attempt, result) in attempts.iter().zip(process::run_all(&commands)) {
                    match result {
                        Ok(output) if lacks_a_part(attempt.tool, &output)? => {
                            waiting.push_back((attempt.job, attempt.position + 1));
                        }
                        Ok(output) => self.conclude(attempt, &output)?,
                        Err(error) => self.could_not_start(attempt.tool, &error),
                    }
                }
            }
        }
        Ok(())
    }

    fn first_installed<'job>(&mut self, job: &'job Job, from: usize) -> Result<Option<Attempt<'job>>> {
        for (position, tool) in job.tools.iter().enumerate().skip(from) {
            match process::locate(&tool.name, working(&job.folder)) {
                Ok(None) => {}
                Ok(Some(_)) => {
                    let mut out = String::new();
                    if tool.takes("out") {
                        self.started += 1;
                        out = format!("{}/{}-{}", files::scratch()?, self.name, self.started);
                        // Writing a file is how a plugin makes a folder.
                        files::write(&format!("{out}/.keep"), &[])?;
                    }
                    return Ok(Some(Attempt { job, tool, position, out }));
                }
                Err(error) => {
                    self.could_not_start(tool, &error);
                    return Ok(None);
                }
            }
        }
        if let Some(tool) = job.tools.first() {
            let message = format!("{} is not installed, so its checks did not run.", tool.label);
            self.findings.push(Finding::skipped("missing-tool", message).fix(install_advice(tool)));
        }
        Ok(None)
    }

    fn could_not_start(&mut self, tool: &Tool, error: &str) {
        self.findings.push(Finding::skipped("not-started", format!("{} did not start: {error}", tool.name)));
    }

    fn command(&self, Attempt { job, tool, out, .. }: &Attempt) -> Result<Command> {
        let mut command = Command::new(&tool.name);
        command.folder = working(&job.folder).map(str::to_owned);
        for slot in &tool.slots {
            let values = match (slot.as_str(), self.language.values.get(slot)) {
                ("files", _) => job.files.clone(),
                ("folders", _) => {
                    let parents: BTreeSet<_> = job.files.iter().map(|path| parent(path)).collect();
                    parents.into_iter().map(|folder| working(folder).unwrap_or(".").to_owned()).collect()
                }
                ("out", _) => vec![out.clone()],
                (_, Some(value)) => vec![folders::manifest_value(value, &job.folder)?],
                (_, None) => return Err(format!("nothing fills the slot `{slot}` of {}", tool.name).into()),
            };
            command = command.slot(slot, values);
        }
        if let Some(path) = job.files.first().filter(|_| tool.filter) {
            command.input = files::read(path)?;
        }
        Ok(match job.timeout {
            Some(timeout) => command.timeout(timeout),
            None => command,
        })
    }

    fn conclude(&mut self, attempt: &Attempt, output: &Output) -> Result<()> {
        let (job, tool) = (attempt.job, attempt.tool);
        let mut problems = output::problems(job, tool, output, &attempt.out)?;
        let nothing_to_do = !output.success() && matches(tool.nothing_to_do.as_deref(), &output.text())?;
        let accepted =
            nothing_to_do || output.status.is_some_and(|status| status == 0 || tool.ok.contains(&status));
        if job.stage == Stage::Test && output.success() {
            // Passing tests may print anything, including what looks like a failure.
            problems.clear();
        }
        if output.status.is_none() || (problems.is_empty() && !accepted) {
            problems.insert(0, Problem { finding: failure(&tool.name, &job.folder, output), lint: false });
        }

        if problems.is_empty() {
            if job.stage == Stage::Test {
                self.measure(attempt, nothing_to_do)?;
            }
            if let Some(path) = job.files.first().filter(|_| tool.filter && !output.stdout.is_empty())
                && files::read(path)?.is_some_and(|content| content != output.stdout)
            {
                files::write(path, &output.stdout)?;
            }
        } else if job.stage == Stage::Test
            && let Some(first) = problems.first_mut()
        {
            first.finding.fix.get_or_insert_with(|| PASS_ENV_HINT.to_owned());
        }

        for Problem { finding, lint } in problems {
            if !lint && !matches!(job.stage, Stage::Check | Stage::Test) {
                self.broken.insert(job.folder.clone());
            }
            if !lint || self.is_in_touched_code(job, &finding)? {
                self.findings.push(finding);
            }
        }
        Ok(())
    }

    fn is_in_touched_code(&mut self, job: &Job, finding: &Finding) -> Result<bool> {
        let Some(path) = &finding.path else { return Ok(true) };
        if !job.files.contains(path) {
            return Ok(false);
        }
        if !self.settings.lints_changed_lines_only() {
            return Ok(true);
        }
        if !self.changed_lines.contains_key(path) {
            self.changed_lines.insert(path.clone(), changes::lines(path)?);
        }
        let line = finding.line.unwrap_or(1);
        let touched = self.changed_lines.get(path).into_iter().flatten().any(|range| range.contains(line));
        self.excused_lint |= !touched;
        Ok(touched)
    }

    fn measure(&mut self, Attempt { job, tool, out, .. }: &Attempt, nothing_to_do: bool) -> Result<()> {
        if nothing_to_do {
            return Ok(());
        }
        let Some(source) = &tool.coverage else {
            if Bar::of(self.settings).is_set() {
                let message = format!("The {} tests passed, but their coverage was not measured.", self.name);
                let advice = install_advice(job.tools.first().unwrap_or(tool));
                self.findings.push(Finding::skipped("missing-tool", message).fix(advice));
            }
            return Ok(());
        };

        let sources = coverage::sources(self.settings, self.language, job)?;
        if sources.is_empty() {
            return Ok(());
        }
        if let Some(name) = &source.report {
            let mut command = Command::new(name).slot("out", [out]).slot("files", &sources);
            command.folder = working(&job.folder).map(str::to_owned);
            let output = command.run()?;
            if !output.success() {
                if !matches(self.settings.tool(name)?.nothing_to_do.as_deref(), &output.text())? {
                    self.findings.push(failure(name, &job.folder, &output));
                }
                return Ok(());
            }
        }
        let Some(report) = files::read_text(&format!("{out}/{}", source.file))? else {
            let message = format!("{} wrote no coverage report, so coverage was not measured.", tool.name);
            self.findings.push(Finding::skipped("no-coverage", message));
            return Ok(());
        };
        self.measurements.push(Measurement {
            project: working(&job.folder)
                .map_or(self.name.to_owned(), |folder| format!("{} in {folder}", self.name)),
            tool: tool.name.clone(),
            files: coverage::read(self.language, source, &report, &job.folder, &sources)?,
            touched: job.files.clone(),
        });
        Ok(())
    }
}

/// Whether the program is there but the plugin or subcommand that this tool needs is not.
fn lacks_a_part(tool: &Tool, output: &Output) -> Result<bool> {
    Ok(!output.success() && matches(tool.missing.as_deref(), &output.text())?)
}

fn install_advice(tool: &Tool) -> String {
    format!("To install it: {}", tool.install)
}

/// A run that ended badly and named no place.
fn failure(name: &str, folder: &str, output: &Output) -> Finding {
    let (rule, what) = match output.status {
        _ if output.timed_out => ("timeout", format!("timed out after {} s", output.duration_ms / 1000)),
        None => ("crash", "crashed: a signal ended it".to_owned()),
        Some(status) => (name, format!("failed with status {status}")),
    };
    let place = working(folder).map(|folder| format!(" in {folder}")).unwrap_or_default();
    Finding::error(rule, format!("{name}{place} {what}.{}", output::tail(output)))
}
