//! Why something could not be judged. A run with a problem never passes.

use std::fmt::Display;

use serde::Serialize;
use tenter_sdk::process;

pub type Step<T> = Result<T, Problem>;

#[derive(Debug, Serialize)]
pub struct Problem {
    pub kind: &'static str,
    pub subject: Option<String>,
    pub message: String,
    pub output: Option<String>,
}

impl Problem {
    fn new(kind: &'static str, message: String, output: Option<&str>) -> Self {
        Self { kind, subject: None, message, output: output.map(ending) }
    }

    pub fn missing(engine: &str, install: &str) -> Self {
        Self::new("missing-engine", format!("{engine} is not installed. Install it: {install}"), None)
    }

    pub fn failing_tests(output: &str) -> Self {
        let message = "The tests already fail, so nothing here was scored. Fix them first. If they fail only \
            here, name what they need in tenter.toml: ignored folders in `copy` under [settings.harden], or \
            variables in `pass-env` under [plugins.harden].";
        Self::new("failing-tests", message.into(), Some(output))
    }

    pub fn out_of_time() -> Self {
        Self::new("budget", "The budget ended before any mutant was tested. Raise --budget.".into(), None)
    }

    pub fn failed(task: &str, output: &str) -> Self {
        Self::new("error", format!("Could not {task}."), Some(output))
    }

    /// Keeps a subject that is already set, which is the more exact.
    pub fn about(self, subject: &str) -> Self {
        Self { subject: self.subject.or_else(|| Some(subject.to_owned())), ..self }
    }
}

impl<E: Display> From<E> for Problem {
    fn from(error: E) -> Self {
        Self::new("error", error.to_string(), None)
    }
}

/// Checks that the program behind the manifest's `command` is there.
pub fn installed(command: &str, folder: &str, engine: &str, install: &str) -> Step<()> {
    match process::locate(command, Some(folder))? {
        Some(_) => Ok(()),
        None => Err(Problem::missing(engine, install)),
    }
}

/// The last lines of a program's output, where the cause of a failure usually is.
fn ending(output: &str) -> String {
    let lines: Vec<&str> = output.trim().lines().collect();
    lines[lines.len().saturating_sub(30)..].join("\n")
}
