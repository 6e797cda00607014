//! From a manifest, its settings and the configs to concrete grants.

use serde_json::Value;

use super::{Capability, Files, Grant, names_outside_file};
use crate::config::{Narrowing, PluginConfig};
use crate::manifest::{Access, Manifest, Program, SlotType};
use crate::patterns::{Pattern, any_matches};

/// `configs` are the project's and the user's tables for this plugin. Each narrows the result.
pub(crate) fn requested(manifest: &Manifest, settings: &Value, configs: &[&PluginConfig]) -> Vec<Grant> {
    let from_access = manifest.access.iter().flat_map(|access| {
        capabilities_of(access, settings).into_iter().map(move |capability| (&access.on, capability))
    });
    let from_commands = manifest.run.iter().map(|(name, program)| {
        (&program.on, Capability::Run(name.clone(), Box::new(Program { on: Vec::new(), ..program.clone() })))
    });
    let mut grants = Vec::new();
    for (events, capability) in from_access.chain(from_commands) {
        for &event in events {
            let grant = configs.iter().try_fold(Grant { event, capability: capability.clone() }, configure);
            grants.extend(grant.filter(|grant| !grants.contains(grant)));
        }
    }
    grants
}

fn capabilities_of(access: &Access, settings: &Value) -> Vec<Capability> {
    let (outside, inside): (Vec<_>, Vec<_>) =
        access.read.iter().cloned().partition(|glob| names_outside_file(glob.text()));
    let at = |pointer: &String| settings.pointer(pointer);
    let mut all: Vec<_> = files_of(&inside).map(Capability::Read).collect();
    all.extend(outside.iter().map(|file| Capability::ReadOutside(file.text().into())));
    all.extend(files_of(&access.write).map(Capability::Write));
    all.extend(access.env.iter().cloned().map(Capability::Variable));
    all.extend(access.hosts.iter().map(|host| Capability::Host(host.to_ascii_lowercase())));
    all.extend(
        access.hosts_from.iter().filter_map(at).flat_map(strings).filter_map(host_of).map(Capability::Host),
    );
    let tables = access.run_from.iter().filter_map(at).filter_map(Value::as_object);
    all.extend(
        tables.flatten().filter_map(|(name, entry)| Some(Capability::Run(name.clone(), program_of(entry)?))),
    );
    all.extend(access.state.then_some(Capability::State));
    all.extend(access.records.then_some(Capability::Records));
    all
}

fn files_of(globs: &[Pattern]) -> impl Iterator<Item = Files> {
    let (excluded, included): (Vec<_>, Vec<_>) = globs.iter().cloned().partition(Pattern::excludes);
    let within = if excluded.is_empty() { Vec::new() } else { vec![excluded] };
    included.into_iter().map(move |glob| Files { glob, within: within.clone() })
}

fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(String::from).collect()
}

fn host_of(url: String) -> Option<String> {
    let url = url::Url::parse(&url).ok()?;
    let host = url.host_str()?;
    Some(url.port().map_or(host.into(), |port| format!("{host}:{port}")))
}

fn program_of(entry: &Value) -> Option<Box<Program>> {
    let words = strings(entry.get("run")?);
    let (program, args) = words.split_first()?;
    let variables = entry["env"].as_object().into_iter().flatten();
    Some(Box::new(Program {
        program: vec![program.clone()],
        args: args.to_vec(),
        slots: ["file", "files"].map(|slot| (slot.into(), SlotType::Path)).into(),
        env: variables.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into()))).collect(),
        pass_env: strings(&entry["pass-env"]),
        writes: strings(&entry["writes"]),
        network: entry["network"] == true,
        ..Program::default()
    }))
}

fn configure(mut grant: Grant, config: &&PluginConfig) -> Option<Grant> {
    let Narrowing { on, read, write, run, env, hosts, state, records } = &config.grant;
    let listed =
        |limit: &Option<Vec<Pattern>>, name: &str| limit.as_ref().is_none_or(|list| any_matches(list, name));
    let narrow = |files: &mut Files, limit: &Option<Vec<Pattern>>| {
        files.within.extend(limit.clone());
        limit.as_ref().is_none_or(|list| !list.is_empty())
    };
    let kept = match &mut grant.capability {
        Capability::Read(files) => narrow(files, read),
        Capability::Write(files) => narrow(files, write),
        Capability::ReadOutside(file) => listed(read, file),
        Capability::Variable(name) => listed(env, name),
        Capability::Host(host) => listed(hosts, host),
        Capability::Run(name, program) => {
            program.pass_env.extend(config.pass_env.iter().cloned());
            program.writes.extend(config.writable.iter().cloned());
            listed(run, name)
        }
        Capability::State => *state != Some(false),
        Capability::Records => *records != Some(false),
        Capability::ReadPrivate => true,
    };
    (kept && on.as_ref().is_none_or(|events| events.contains(&grant.event))).then_some(grant)
}
