//! A deadline that every program is held to.

use std::time::{Duration, Instant};

use tenter_sdk::process::{Command, Output};

use crate::problem::{Problem, Step};

#[derive(Clone, Copy)]
pub struct Budget {
    deadline: Instant,
}

impl Budget {
    pub fn seconds(seconds: u32) -> Self {
        Self { deadline: Instant::now() + Duration::from_secs(seconds.into()) }
    }

    pub fn left(self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// A fraction of what is left.
    pub fn part(self, parts: usize, whole: usize) -> Self {
        Self { deadline: Instant::now() + self.left().mul_f64(parts as f64 / whole.max(1) as f64) }
    }

    /// None if the deadline came first.
    pub fn run(self, command: Command) -> Step<Option<Output>> {
        let left = self.left();
        if left.as_millis() == 0 {
            return Ok(None);
        }
        Ok(Some(command.timeout(left).run()?).filter(|output| !output.timed_out))
    }

    /// For a step that the rest depends on. `task` completes "Could not ...".
    pub fn require(self, command: Command, task: &str) -> Step<Output> {
        let output = self.run(command)?.ok_or_else(Problem::out_of_time)?;
        if output.success() { Ok(output) } else { Err(Problem::failed(task, &output.text())) }
    }
}
