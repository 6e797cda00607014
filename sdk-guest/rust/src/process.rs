//! The programs that the manifest declares under `run`.

use std::time::Duration;

pub use crate::bindings::tenter::plugin::process::{Output, Program, Request as Command};
pub use crate::host::process::{fingerprint, locate, run as run_all, run_fixer};

impl Command {
    /// The command that the manifest calls `name`.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), slots: Vec::new(), folder: None, input: None, timeout_ms: None }
    }

    /// Fills a slot of the argument template.
    #[must_use]
    pub fn slot<S: Into<String>>(mut self, name: &str, values: impl IntoIterator<Item = S>) -> Self {
        self.slots.push((name.to_owned(), values.into_iter().map(Into::into).collect()));
        self
    }

    /// Sets the working folder, in the project or the scratch folder.
    #[must_use]
    pub fn folder(self, folder: impl Into<String>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Sets the standard input.
    #[must_use]
    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    /// Kills the program after this long.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout_ms: Some(u32::try_from(timeout.as_millis()).unwrap_or(u32::MAX)), ..self }
    }

    /// Runs it and waits. An error means that it was refused or could not start.
    pub fn run(self) -> crate::Result<Output> {
        Ok(run_all(&[self]).pop().ok_or("the host gave no result")??)
    }
}

impl Output {
    /// Whether it exited with 0.
    pub fn success(&self) -> bool {
        self.status == Some(0)
    }

    /// Its standard output as text.
    pub fn stdout_text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    /// Its standard error as text.
    pub fn stderr_text(&self) -> String {
        String::from_utf8_lossy(&self.stderr).into_owned()
    }

    /// Both streams as text, standard output first.
    pub fn text(&self) -> String {
        format!("{}\n{}", self.stdout_text().trim_end(), self.stderr_text()).trim().to_owned()
    }
}
