//! A finished process, and what Claude Code would make of it as a hook's answer.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Run {
    /// -1 after a signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap_or_else(|error| panic!("cannot start {piped:?}: {error}"));
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A program may exit without reading all of its input.
            scope.spawn(move || stdin.write_all(input).ok());
            child.wait_with_output().unwrap()
        });
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }

    /// Both streams. The strings of a one-line JSON answer are given unescaped.
    pub fn text(&self) -> String {
        fn strings(value: &Value) -> String {
            match value {
                Value::String(text) => format!("{text}\n"),
                Value::Object(fields) => fields.values().map(strings).collect(),
                other => format!("{other}\n"),
            }
        }
        let answer = serde_json::from_str(&self.stdout).ok().filter(|_| self.stdout.lines().count() == 1);
        answer.map_or(self.stdout.clone(), |answer| strings(&answer)) + &self.stderr
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.text().contains(text), "expected {text:?} in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn does_not_say(self, text: &str) -> Self {
        assert!(!self.text().contains(text), "did not expect {text:?} in:\n{}", self.text());
        self
    }

    /// `pass`, `ask` or `deny` before a call; `pass` or `block` after it.
    #[track_caller]
    pub fn decision(&self) -> String {
        match self.code {
            2 => "deny".into(),
            0 if self.stdout.trim().is_empty() => "pass".into(),
            0 => {
                let answer = self.json();
                let permission = answer["hookSpecificOutput"]["permissionDecision"].as_str();
                permission.or(answer["decision"].as_str()).unwrap_or("pass").into()
            }
            _ => panic!("a hook must exit with 0 or 2: {self:?}"),
        }
    }

    #[track_caller]
    pub fn is(self, decision: &str) -> Self {
        assert_eq!(self.decision(), decision, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn says_nothing(self) -> Self {
        assert_eq!((self.code, self.text().as_str()), (0, ""));
        self
    }
}
