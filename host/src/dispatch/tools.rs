//! Plugins' tools: described, validated, called and audited.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Map, Value};

use crate::activation::{self, Task};
use crate::audit::Entry;
use crate::event::{Call, Event, EventKind, Tool};
use crate::facts::Facts;
use crate::policy::Policy;
use crate::runtime::{self, Guest};
use crate::workspace::Workspace;

pub(crate) struct ServedTool {
    pub name: String,
    pub summary: String,
    pub schema: Map<String, Value>,
    validator: jsonschema::Validator,
    task: Task,
}

pub(crate) struct Toolbox {
    pub tools: Vec<ServedTool>,
    /// Why other tools are not served.
    pub problems: Vec<String>,
    workspace: Arc<Workspace>,
}

/// The handlers that are served by name, and a sentence about each that is not. The first plugin keeps a name.
pub(crate) fn by_name(policy: &Policy, kind: EventKind) -> (BTreeMap<&str, Task>, Vec<String>) {
    let (mut named, mut clashes) = (BTreeMap::new(), Vec::new());
    for task in activation::handlers_for(policy, kind) {
        let name = task.handler(policy).name.as_str();
        let holder = *named.entry(name).or_insert(task);
        if holder != task {
            let (holder, other) = (&holder.plugin(policy).name, &task.plugin(policy).name);
            let kind = kind.name();
            clashes.push(format!("the plugins `{holder}` and `{other}` both have a {kind} `{name}`; only that of `{holder}` is served"));
        }
    }
    (named, clashes)
}

impl Toolbox {
    pub fn open(workspace: Arc<Workspace>) -> Self {
        let policy = &workspace.policy;
        let (named, mut problems) = by_name(policy, EventKind::Tool);
        let facts = Arc::new(Facts::new(
            Event::new(EventKind::Tool, workspace.project.root.clone()),
            workspace.clone(),
        ));
        let mut tools = Vec::new();
        for ran in runtime::run(&facts, named.into_values(), Guest::describe_tool) {
            let (task, failure) = (ran.task, ran.failure());
            let handler = task.handler(policy);
            let served = ran.result.map_err(|_| failure.unwrap_or_default()).and_then(|description| {
                let schema: Map<_, _> =
                    serde_json::from_str(&description.input_schema).map_err(|error| error.to_string())?;
                if schema.get("type").is_none_or(|kind| kind != "object") {
                    return Err("its input schema must have the type `object`".into());
                }
                let validator =
                    jsonschema::validator_for(&schema.clone().into()).map_err(|error| error.to_string())?;
                let summary = if description.summary.is_empty() {
                    handler.description.clone()
                } else {
                    description.summary
                };
                Ok(ServedTool { name: handler.name.clone(), summary, schema, validator, task })
            });
            match served {
                Ok(tool) => tools.push(tool),
                Err(cause) => problems.push(format!(
                    "the tool `{}` of `{}` is not served: {cause}",
                    handler.name,
                    task.plugin(policy).name
                )),
            }
        }
        Self { tools, problems, workspace }
    }

    pub fn is_for(&self, policy: &Policy) -> bool {
        let own = &self.workspace.policy;
        own.fingerprint == policy.fingerprint && own.plugins.len() == policy.plugins.len()
    }

    /// The tool's data or error, and its log.
    pub fn call(&self, name: &str, input: Value, session: Option<String>) -> (Result<Value, String>, String) {
        let started = Instant::now();
        let call = Some(Call::new(Tool::Mcp, name, input.clone()));
        let event =
            Event { session, call, ..Event::new(EventKind::Tool, self.workspace.project.root.clone()) };
        let facts = Arc::new(Facts::new(event, self.workspace.clone()));
        let tool = self.tools.iter().find(|tool| tool.name == name);
        let mut log = String::new();
        let result = tool
            .ok_or_else(|| format!("there is no tool `{name}`"))
            .and_then(|tool| tool.call(&facts, &input, &mut log));

        let plugin = tool.map(|tool| tool.task.plugin(&self.workspace.policy));
        Entry::new(&facts, if result.is_ok() { "ok" } else { "error" }, plugin, started.elapsed())
            .write(&facts);
        (result, log)
    }
}

impl ServedTool {
    fn call(&self, facts: &Arc<Facts>, input: &Value, log: &mut String) -> Result<Value, String> {
        let plugin = self.task.plugin(&facts.workspace.policy);
        let problems = self
            .validator
            .iter_errors(input)
            .take(5)
            .map(|problem| format!("{problem} (at `{}`)", problem.instance_path()));
        let problems: Vec<_> = problems.collect();
        if !problems.is_empty() {
            return Err(format!(
                "the input does not fit the tool's schema: {}",
                crate::text::shorten(&problems.join("; "), 2000)
            ));
        }
        if plugin.awaits_approval_in(EventKind::Tool) {
            return Err(format!(
                "the plugin `{}` needs the user's approval first: `tenter trust`",
                plugin.name
            ));
        }
        let input = input.to_string();
        let ran = runtime::run(facts, [self.task], move |guest| guest.tool(&input))
            .pop()
            .ok_or("the tool did not run")?;
        log.clone_from(&ran.log);
        let failed = |cause: String| format!("the plugin `{}` failed: {cause}", plugin.name);
        let failure = ran.failure().unwrap_or_default();
        let output = ran.result.map_err(|_| failed(failure))?;
        serde_json::from_str(&output).map_err(|error| failed(format!("its result is not JSON: {error}")))
    }
}
