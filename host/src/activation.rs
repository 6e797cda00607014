//! Which handlers an event runs, decided without loading any plugin.

use std::cell::OnceCell;
use std::path::Path;

use serde_json::Value;

use crate::disk::relative_path;
use crate::event::EventKind;
use crate::facts::Facts;
use crate::manifest::Handler;
use crate::patterns::any_matches;
use crate::policy::{Plugin, Policy};
use crate::wit::shell::{Analysis, SimpleCommand};

/// One handler of one plugin, by their places in the policy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Task {
    plugin: usize,
    handler: usize,
}

impl Task {
    pub fn plugin(self, policy: &Policy) -> &Plugin {
        &policy.plugins[self.plugin]
    }

    pub fn handler(self, policy: &Policy) -> &Handler {
        &self.plugin(policy).handlers[self.handler]
    }
}

/// Every handler for this kind of event, whatever its conditions.
pub(crate) fn handlers_for(policy: &Policy, kind: EventKind) -> impl Iterator<Item = Task> {
    let all = policy.plugins.iter().enumerate().flat_map(|(plugin, Plugin { handlers, .. })| {
        (0..handlers.len()).map(move |handler| Task { plugin, handler })
    });
    all.filter(move |task| task.handler(policy).on.contains(&kind))
}

pub(crate) fn select(facts: &Facts) -> Vec<Task> {
    let mut tasks: Vec<_> = soonest_first(facts).collect();
    tasks.sort_unstable();
    tasks
}

/// Handlers that need no parsed shell line to be chosen come first, so they can load while it is parsed.
pub(crate) fn soonest_first(facts: &Facts) -> impl Iterator<Item = Task> {
    let policy = &facts.workspace.policy;
    let (soon, later): (Vec<_>, Vec<_>) = handlers_for(policy, facts.event.kind)
        .partition(|task| task.handler(policy).when.programs.is_empty());
    let raw = OnceCell::new();
    soon.into_iter().chain(later).filter(move |task| holds(task.handler(policy), facts, &raw))
}

/// The cheapest conditions come first.
fn holds(handler: &Handler, facts: &Facts, raw: &OnceCell<Value>) -> bool {
    let (event, when) = (&facts.event, &handler.when);
    let is_the_tool = |name: &String| {
        event.call.as_ref().is_none_or(|call| name == call.tool.name() || *name == call.agent_tool)
    };
    let field = |pointer: &str| {
        let value =
            raw.get_or_init(|| serde_json::from_str(&event.raw).unwrap_or_default()).pointer(pointer)?;
        Some(value.as_str().map_or_else(|| value.to_string(), String::from))
    };
    none_or_any(&handler.tools, is_the_tool)
        && when.subagent.is_none_or(|inside| inside == event.in_subagent)
        && none_or_any(&when.programs, |entry| may_run(facts.shell(), entry))
        && (handler.files.is_empty() || has_matching_file(handler, facts))
        && none_or_any(&when.exists, |path| facts.workspace.project.root.join(path).exists())
        && when
            .fields
            .iter()
            .all(|(pointer, globs)| field(pointer).is_some_and(|text| any_matches(&globs.0, &text)))
}

fn none_or_any<T>(entries: &[T], test: impl FnMut(&T) -> bool) -> bool {
    entries.is_empty() || entries.iter().any(test)
}

fn may_run(line: &Analysis, entry: &str) -> bool {
    let matches = |command: &SimpleCommand| {
        let mut words = entry.split_whitespace();
        let program = words.next().unwrap_or_default();
        let is_wrapper = |wrapper: &Vec<String>| {
            wrapper.first().is_some_and(|name| name.rsplit('/').next() == Some(program))
                && words.clone().all(|word| wrapper.iter().any(|argument| is_word(argument, word)))
        };
        command.wrappers.iter().any(is_wrapper)
            || (command.program == program
                && words.all(|word| command.words.iter().any(|had| is_word(&had.text, word))))
    };
    !line.problems.is_empty() || line.commands.iter().any(matches)
}

/// An option matches with its value attached too.
fn is_word(argument: &str, word: &str) -> bool {
    argument == word || (word.starts_with('-') && argument.split('=').next() == Some(word))
}

fn has_matching_file(handler: &Handler, facts: &Facts) -> bool {
    let matches = |path: &str| any_matches(&handler.files, path);
    if matches!(facts.event.kind, EventKind::AfterTool | EventKind::Stop) {
        // If the changes cannot be listed the check runs, and reports why.
        return facts
            .changes()
            .ok()
            .is_none_or(|changes| changes.files().iter().any(|file| matches(&file.path)));
    }
    let root = &facts.workspace.project.root;
    facts
        .places()
        .iter()
        .any(|place| matches(&place.relative) || matches(&relative_path(root, Path::new(&place.path))))
}
