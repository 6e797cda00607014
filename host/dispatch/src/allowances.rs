//! What a person has let through with `tenter allow`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter_core::error::Result;
use tenter_core::{disk, locks};
use tenter_policy::Workspace;

const FORMAT: u32 = 1;

/// Stands for the end of the turn, in place of a rule's id.
pub const GATE: &str = "gate";

/// The id under which a guard keeps the agent from `tenter allow`. To allow that would be to allow everything.
pub const NEVER: &str = "allow-command";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Allowance {
    /// In seconds since 1970.
    pub until: i64,
    /// Its first use ends it.
    pub once: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    rules: BTreeMap<String, Allowance>,
}

fn file(workspace: &Workspace) -> PathBuf {
    workspace.project.state_folder(&workspace.folders).join("allowances.json")
}

/// By rule. A damaged file allows nothing.
pub fn in_force(workspace: &Workspace) -> BTreeMap<String, Allowance> {
    let stored = disk::read_record(&file(workspace)).filter(|stored: &Stored| stored.format == FORMAT);
    let mut rules = stored.map(|stored| stored.rules).unwrap_or_default();
    rules.retain(|_, allowance| allowance.until > Timestamp::now().as_second());
    rules
}

pub fn update<T>(
    workspace: &Workspace,
    change: impl FnOnce(&mut BTreeMap<String, Allowance>) -> T,
) -> Result<T> {
    let _lock = locks::lock(&file(workspace).with_extension("lock"))?;
    let mut rules = in_force(workspace);
    let result = change(&mut rules);
    disk::write_record(&file(workspace), &Stored { format: FORMAT, rules }).map(|()| result)
}

/// Uses those of `wanted` that are allowed, provided that all of `needed` are. One that cannot be struck off is not used.
pub(crate) fn spend(workspace: &Workspace, wanted: &[&str], needed: &[&str]) -> Vec<String> {
    let usable = |rules: &BTreeMap<String, Allowance>| -> Vec<String> {
        let is_enough = needed.iter().all(|rule| rules.contains_key(*rule));
        rules.keys().filter(|rule| is_enough && wanted.contains(&rule.as_str())).cloned().collect()
    };
    if wanted.is_empty() || usable(&in_force(workspace)).is_empty() {
        return Vec::new();
    }
    let strike_off = |rules: &mut BTreeMap<String, Allowance>| {
        let used = usable(rules);
        rules.retain(|rule, allowance| !(allowance.once && used.contains(rule)));
        used
    };
    update(workspace, strike_off).unwrap_or_default()
}
