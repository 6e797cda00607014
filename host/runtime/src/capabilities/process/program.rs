//! The terms of one command, from a manifest's `[run.NAME]` or from the settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tenter_core::disk::stays_inside;
use tenter_core::event::EventKind;
use tenter_core::patterns::one_or_many;
use tenter_policy::{Mistake, read_table};

use super::templates::SlotType;
use crate::capabilities::values::{is_subset, names_outside_file, strings};

/// Its values name the groups of options that a run gets.
pub(super) const OPTIONS_SLOT: &str = "options";
/// How many tables `like` may lead through, in case it goes round in a circle.
const MOST_INHERITED: usize = 32;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Program {
    #[serde(deserialize_with = "one_or_many")]
    pub on: Vec<EventKind>,
    #[serde(deserialize_with = "one_or_many")]
    pub program: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub search: Vec<String>,
    pub args: Vec<String>,
    pub slots: BTreeMap<String, SlotType>,
    pub env: BTreeMap<String, String>,
    pub pass_env: Vec<String>,
    pub writes: Vec<String>,
    pub network: bool,
    /// Groups of arguments that the plugin can add after `args`, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub options: BTreeMap<String, Vec<String>>,
    /// Likewise, before `args`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub leading_options: BTreeMap<String, Vec<String>>,
}

impl Program {
    pub(super) fn in_manifest(table: &Map<String, Value>) -> Result<Self, Mistake> {
        let program: Self = read_table(table)?;
        if program.on.is_empty() || program.program.is_empty() {
            return Err(Mistake::new("a command needs `on`, the events in which it may run, and `program`"));
        }
        program.check().map(|()| program)
    }

    pub(super) fn check(&self) -> Result<(), Mistake> {
        if let Some(folder) = self.search.iter().find(|folder| !stays_inside(folder)) {
            return Err(Mistake::new(format_args!("`{folder}` in `search` is not inside the project")));
        }
        match self.writes.iter().find(|folder| !names_outside_file(folder)) {
            Some(folder) => {
                Err(Mistake::new(format_args!("`{folder}` in `writes` must start with `/`, `~/` or `$NAME`")))
            }
            None => Ok(()),
        }
    }

    /// An entry under `run-from`.
    pub(super) fn in_setting(entry: &Value, search: &[String]) -> Option<Self> {
        let words = strings(entry.get("run")?);
        let (program, args) = words.split_first()?;
        let variables = entry["env"].as_object().into_iter().flatten();
        Some(Self {
            program: vec![program.clone()],
            search: search.to_vec(),
            args: args.to_vec(),
            slots: ["file", "files"].map(|slot| (slot.into(), SlotType::Path)).into(),
            env: variables.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into()))).collect(),
            pass_env: strings(&entry["pass-env"]),
            writes: strings(&entry["writes"]),
            network: entry["network"] == true,
            ..Self::default()
        })
    }

    /// An entry under `tools-from`, with what it inherits from `tools`: from those that it is `like`, and then from
    /// `base`. None if it names no program. Keys that are not a command's are the plugin's own.
    pub(super) fn of_tool(entry: &Value, base: Option<&Value>, tools: &Value) -> Option<Self> {
        let mut lineage = Vec::new();
        for table in [entry].into_iter().chain(base) {
            trace_lineage(table, tools, &mut lineage);
        }
        let nearest = |key: &str| lineage.iter().find_map(|table| table.get(key)).unwrap_or(&Value::Null);
        let joined = |key: &str| {
            let mut all = Vec::new();
            for item in lineage.iter().flat_map(|table| strings(&table[key])) {
                all.extend((!all.contains(&item)).then_some(item));
            }
            all
        };
        let merged = |key: &str| {
            let entries = lineage.iter().rev().filter_map(|table| table[key].as_object()).flatten();
            Value::Object(entries.map(|(name, value)| (name.clone(), value.clone())).collect())
        };
        let words = nearest("run").as_array()?;
        let program = Self {
            on: one_or_many(nearest("on")).unwrap_or_default(),
            program: strings(words.first()?),
            search: joined("search"),
            args: words.iter().skip(1).filter_map(Value::as_str).map(String::from).collect(),
            slots: serde_json::from_value(merged("slot-types")).ok()?,
            env: serde_json::from_value(merged("env")).ok()?,
            pass_env: joined("pass-env"),
            writes: joined("writes"),
            network: nearest("network") == true,
            options: serde_json::from_value(merged("options")).ok()?,
            leading_options: serde_json::from_value(merged("leading-options")).ok()?,
        };
        program.check().ok().map(|()| program.without_unused_slots())
    }

    fn without_unused_slots(mut self) -> Self {
        let groups = self.options.values().chain(self.leading_options.values()).flatten();
        let templates: Vec<_> = self.args.iter().chain(self.env.values()).chain(groups).collect();
        self.slots
            .retain(|name, _| templates.iter().any(|template| template.contains(&format!("{{{name}}}"))));
        self
    }

    pub(super) fn takes_options_in(&self, slot: &str) -> bool {
        slot == OPTIONS_SLOT && !(self.options.is_empty() && self.leading_options.is_empty())
    }

    /// Whether `narrow` allows nothing that this does not.
    pub(super) fn covers(&self, narrow: &Self) -> bool {
        (&self.args, &self.slots, &self.env) == (&narrow.args, &narrow.slots, &narrow.env)
            && (&self.options, &self.leading_options) == (&narrow.options, &narrow.leading_options)
            && is_subset(&narrow.program, &self.program)
            && is_subset(&narrow.search, &self.search)
            && is_subset(&narrow.pass_env, &self.pass_env)
            && is_subset(&narrow.writes, &self.writes)
            && (self.network || !narrow.network)
    }

    /// As a shell would take it, with those of its variables that are `shown`.
    pub(super) fn line(&self, shown: impl Fn(&String, &String) -> bool) -> String {
        let quoted = |word: &String| {
            if word.contains(char::is_whitespace) { format!("{word:?}") } else { word.clone() }
        };
        let settings = self.env.iter().filter(|(name, value)| shown(name, value));
        let settings = settings.map(|(name, value)| format!("{name}={}", quoted(value)));
        settings
            .chain([self.program.join("|")])
            .chain(self.args.iter().map(quoted))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// Adds the table, and then those that it is like.
fn trace_lineage<'a>(table: &'a Value, tools: &'a Value, lineage: &mut Vec<&'a Value>) {
    if lineage.len() < MOST_INHERITED {
        lineage.push(table);
        for name in strings(&table["like"]) {
            trace_lineage(&tools[name], tools, lineage);
        }
    }
}
