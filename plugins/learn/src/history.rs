//! What the gate's history says: how often a turn passes at once, and which rules keep failing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::id_of;

#[derive(Deserialize)]
pub struct Run {
    session: Option<String>,
    outcome: String,
    attempt: u32,
    #[serde(default)]
    failures: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    plugin: String,
    check: String,
    rule: String,
    message: String,
}

#[derive(Default)]
pub struct History {
    /// The agent's turns that reached the gate.
    pub turns: usize,
    pub first_passes: usize,
    /// The most widespread is first.
    pub failures: Vec<Failure>,
}

#[derive(Clone)]
pub struct Failure {
    pub id: String,
    pub plugin: String,
    pub check: String,
    pub rule: String,
    /// The latest message.
    pub example: String,
    pub sessions: BTreeSet<String>,
}

impl History {
    /// Runs from a terminal say nothing about the agent, so they do not count.
    pub fn of(runs: Vec<Run>) -> Self {
        let mut history = Self::default();
        let mut failures = BTreeMap::new();
        for run in runs {
            let Some(session) = run.session else { continue };
            // A check that could not run is not the agent's failure.
            history.turns += usize::from(run.attempt == 1 && run.outcome != "incomplete");
            history.first_passes += usize::from(run.attempt == 1 && run.outcome == "pass");
            for Finding { plugin, check, rule, message } in run.failures {
                let id = id_of(&format!("{plugin} {check} {rule}"));
                let first = Failure {
                    id: id.clone(),
                    plugin,
                    check,
                    rule,
                    example: String::new(),
                    sessions: BTreeSet::new(),
                };
                let failure = failures.entry(id).or_insert(first);
                failure.example = message;
                failure.sessions.insert(session.clone());
            }
        }
        history.failures = failures.into_values().collect();
        history.failures.sort_by_key(|failure| Reverse(failure.sessions.len()));
        history
    }
}

impl Failure {
    /// Whether it failed in two sessions besides those that were dismissed.
    pub fn recurs(&self, dismissed: Option<&BTreeSet<String>>) -> bool {
        self.sessions.iter().filter(|session| dismissed.is_none_or(|seen| !seen.contains(*session))).count()
            >= 2
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn turns_and_sessions_are_counted_once() {
        let run = |session: Option<&str>, outcome: &str, attempt: u32, rules: &[&str]| {
            let finding =
                |rule| json!({ "plugin": "p", "check": "c", "rule": rule, "path": null, "message": "m" });
            let failures: Vec<_> = rules.iter().map(finding).collect();
            let run =
                json!({ "session": session, "outcome": outcome, "attempt": attempt, "failures": failures });
            serde_json::from_value::<Run>(run).unwrap()
        };
        let history = History::of(vec![
            run(Some("a"), "block", 1, &["often", "once"]),
            run(Some("a"), "block", 2, &["once"]),
            run(Some("a"), "pass", 3, &[]),
            run(Some("a"), "pass", 1, &[]),
            run(None, "fail", 1, &["once"]),
            run(Some("b"), "incomplete", 1, &[]),
            run(Some("b"), "block", 1, &["often"]),
        ]);
        assert_eq!((history.first_passes, history.turns), (1, 3));
        let recurring: Vec<_> =
            history.failures.iter().map(|failure| (failure.rule.as_str(), failure.recurs(None))).collect();
        assert_eq!(recurring, [("often", true), ("once", false)]);
        assert!(!history.failures[0].recurs(Some(&BTreeSet::from(["a".to_owned()]))));
    }
}
