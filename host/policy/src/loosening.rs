//! What a project's config would loosen of the user's own policy, which waits for `tenter trust`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};
use tenter_agents::wired_user_sites;
use tenter_core::error::Result;
use tenter_core::folders::Folders;

use crate::authority::Authority;
use crate::config::{Config, Mode, Narrowing, OnError, RuleVerdict};
use crate::layers::Layers;
use crate::manifest::{HandlerKind, Manifest};
use crate::settings;

/// Taken out of the project's config, for one plugin.
#[derive(Default)]
pub(crate) struct Withheld {
    /// Each as a line of config, which is what the user approves.
    pub lines: Vec<String>,
    /// Only the plugin knows its own verdicts, so these are kept for where they are the stricter.
    pub verdicts: BTreeMap<String, RuleVerdict>,
    /// The settings with the project's in them, if any of those waits. They may as well be the stricter.
    pub settings: Option<Value>,
}

pub(crate) fn insists_in(config: &Config) -> bool {
    let modes = config.plugins.values().map(|table| table.mode).chain([config.mode]);
    modes.flatten().any(|mode| mode == Mode::Enforce)
        || config.plugins.values().any(|table| table.enabled == Some(true))
}

pub(crate) fn has_wired_an_agent(folders: &Folders) -> bool {
    wired_user_sites(&folders.home).next().is_some()
}

/// Whether a built-in plugin would guard this folder if it had no config, or the user has asked for it by name.
fn is_the_users(manifest: &Manifest, layers: &Layers) -> Result<bool> {
    let own_table = layers.user.config.plugins.get(&manifest.name);
    let own_settings = settings::resolve(manifest, &[&layers.user])?;
    let guards =
        manifest.handlers_of(HandlerKind::Guard).iter().any(|one| settings::activate(one, &own_settings));
    let is_enforced = layers.controls(&manifest.name, true).is_enforced();
    Ok(is_enforced && (guards || own_table.is_some_and(|table| table.enabled == Some(true))))
}

/// The project's part of the layers, less whatever in it may loosen this plugin and is not `approved`.
pub(crate) fn withhold(
    manifest: &Manifest,
    layers: &Layers,
    approved: &BTreeSet<String>,
) -> Result<(Authority, Withheld)> {
    let (name, mut project, mut withheld) = (&manifest.name, layers.project.clone(), Withheld::default());
    if !is_the_users(manifest, layers)? {
        return Ok((project, withheld));
    }
    // A mistake is reported now, and not only after the approval.
    let as_written = settings::resolve(manifest, &layers.authorities(false))?;
    let (own, together) = (layers.controls(name, true), layers.controls(name, false));
    let mut waits = |line: String| {
        let is_waiting = !approved.contains(&line);
        withheld.lines.extend(is_waiting.then_some(line));
        is_waiting
    };

    let table = project.config.plugins.entry(name.clone()).or_default();
    if !together.enabled && waits(format!("plugins.{name}.enabled = false")) {
        table.enabled = None;
    }
    if together.observe && waits(format!("plugins.{name}.mode = \"observe\"")) {
        table.mode = Some(Mode::Enforce);
    }
    let on_error = together.on_error;
    if on_error < own.on_error && waits(format!("plugins.{name}.on-error = {:?}", on_error.name())) {
        table.on_error = None;
    }
    // Running out of time is an error, so a short limit would let every call through.
    if let Some(seconds) = table.timeout.filter(|_| on_error < OnError::Deny && own.timeout_seconds.is_none())
        && waits(format!("plugins.{name}.timeout = {seconds}"))
    {
        table.timeout = None;
    }
    if let Some(narrowing) = table.grant.as_config()
        && waits(format!("plugins.{name}.grant = {narrowing}"))
    {
        table.grant = Narrowing::default();
    }

    for (rule, verdict) in layers.project.verdicts_for(name) {
        let may_loosen = verdict < RuleVerdict::Deny && !own.verdicts.contains_key(&rule);
        if may_loosen && waits(format!("plugins.{name}.rules.{rule} = {:?}", verdict.name())) {
            let carried = project.carried.iter_mut().filter_map(|policy| policy.rules.get_mut(name));
            for rules in carried.chain([&mut table.rules]) {
                rules.remove(&rule);
            }
            withheld.verdicts.insert(rule, verdict);
        }
    }

    // What a setting means is the plugin's business, so any that is not its default may loosen it.
    let mut is_kept = |key: &String, value: &mut Value| {
        manifest.defaults.get(key) == Some(value) || !waits(format!("settings.{name}.{key} = {value}"))
    };
    let carried = project.carried.iter_mut().map(|policy| &mut policy.settings);
    for table in carried.chain([&mut project.config.settings]).filter_map(|tables| tables.get_mut(name)) {
        Map::retain(table, &mut is_kept);
    }
    let in_force = settings::resolve(manifest, &[&project, &layers.user])?;
    withheld.settings = Some(as_written).filter(|settings| *settings != in_force);
    Ok((project, withheld))
}
