//! Plugins' tools: described, validated, called and audited.

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Map, Value};
use tenter_core::event::{Call, Event, EventKind, Tool};
use tenter_policy::{HandlerKind, Policy, Task, Workspace};
use tenter_runtime::{Guest, Occasion, run_handlers};

use crate::audit::Entry;
use crate::records::occasion_of;
use crate::selection;

pub struct ServedTool {
    pub name: String,
    pub summary: String,
    pub schema: Map<String, Value>,
    validator: jsonschema::Validator,
    task: Task,
}

pub struct Toolbox {
    pub tools: Vec<ServedTool>,
    /// Why other tools are not served.
    pub problems: Vec<String>,
    workspace: Arc<Workspace>,
}

impl Toolbox {
    pub fn open(workspace: Arc<Workspace>) -> Self {
        let policy = &workspace.policy;
        let (named, mut problems) = selection::by_name(policy, HandlerKind::Tool);
        let occasion =
            occasion_of(Event::new(EventKind::Tool, workspace.project.root.clone()), workspace.clone(), None);
        let mut tools = Vec::new();
        for run in run_handlers(&occasion, named.into_values(), Guest::describe_tool) {
            let (task, failure) = (run.task, run.failure());
            let handler = task.handler(policy);
            let served = run.result.map_err(|_| failure.unwrap_or_default()).and_then(|description| {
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
        let occasion = occasion_of(event, self.workspace.clone(), None);
        let tool = self.tools.iter().find(|tool| tool.name == name);
        let mut log = String::new();
        let result = tool
            .ok_or_else(|| format!("there is no tool `{name}`"))
            .and_then(|tool| tool.call(&occasion, &input, &mut log));

        let plugin = tool.map(|tool| tool.task.plugin(&self.workspace.policy));
        Entry::new(&occasion, if result.is_ok() { "ok" } else { "error" }, plugin, started.elapsed())
            .write(&occasion);
        (result, log)
    }
}

impl ServedTool {
    fn call(&self, occasion: &Occasion, input: &Value, log: &mut String) -> Result<Value, String> {
        let plugin = self.task.plugin(occasion.policy());
        let problems = self
            .validator
            .iter_errors(input)
            .take(5)
            .map(|problem| format!("{problem} (at `{}`)", problem.instance_path()));
        let problems: Vec<_> = problems.collect();
        if !problems.is_empty() {
            return Err(format!(
                "the input does not fit the tool's schema: {}",
                tenter_core::text::shorten(&problems.join("; "), 2000)
            ));
        }
        if plugin.awaits_approval_in(EventKind::Tool) {
            return Err(format!(
                "the plugin `{}` needs the user's approval first: `tenter trust`",
                plugin.name
            ));
        }
        let input = input.to_string();
        let run = run_handlers(occasion, [self.task], move |guest| guest.tool(&input))
            .pop()
            .ok_or("the tool did not run")?;
        log.clone_from(&run.log);
        let failed = |cause: String| format!("the plugin `{}` failed: {cause}", plugin.name);
        let failure = run.failure().unwrap_or_default();
        let output = run.result.map_err(|_| failed(failure))?;
        serde_json::from_str(&output).map_err(|error| failed(format!("its result is not JSON: {error}")))
    }
}
