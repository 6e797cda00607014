//! From files to a [`Policy`]. This runs only when one of them has changed.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde_json::Value;

use super::{Details, Layers, Options, Origin, Plugin, Policy, Unavailable, settings};
use crate::config::Config;
use crate::digest::Digest;
use crate::error::{Context, Result};
use crate::folders::Folders;
use crate::grants::{self, approvals::Approvals};
use crate::manifest::{CarriedPolicy, HandlerKind, Manifest, component};
use crate::project::Project;
use crate::sharing::lock::Scope;
use crate::{builtins, disk, sharing};

const DEFAULT_MAX_BLOCKS: u32 = 3;
/// The plugin that `[rules]` is short for: the packs become its `packs` setting.
const PACK_READER: &str = "rules";
/// A second copy of it, out of the project's reach, for the user's packs and those of `--rules`.
pub(crate) const USER_PACK_READER: &str = "user-rules";

/// A plugin that is installed, before the config has had its say.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub manifest: Manifest,
    pub digest: Digest,
    pub origin: Origin,
    pub publisher: String,
    pub from_user: bool,
}

impl Candidate {
    pub fn built_ins() -> Result<Vec<Self>> {
        let candidate = |built_in: &builtins::BuiltIn| {
            let manifest = component::read_manifest(built_in.bytes, built_in.name)?;
            let publisher = "built-in".into();
            Ok(Self {
                manifest,
                digest: built_in.digest,
                origin: Origin::BuiltIn,
                publisher,
                from_user: false,
            })
        };
        builtins::ALL.iter().map(candidate).collect()
    }

    pub fn in_file(path: &Path, digest: Digest, manifest: Manifest) -> Self {
        let path = disk::real_path(path);
        let stamp = path.metadata().map(|metadata| disk::stamp(&metadata)).unwrap_or_default();
        Self {
            manifest,
            digest,
            origin: Origin::File { path, stamp },
            publisher: "unsigned".into(),
            from_user: false,
        }
    }
}

pub(super) fn resolve(project: &Project, folders: &Folders, options: &Options) -> Result<Policy> {
    with_plugins(Layers::read(project, folders, options)?, &Scope::both(project, folders))
}

pub(super) fn with_plugins(mut layers: Layers, scopes: &[Scope]) -> Result<Policy> {
    let mut candidates = Candidate::built_ins()?;
    if !layers.user.packs.is_empty()
        && let Some(mut copy) = candidates.iter().find(|one| one.manifest.name == PACK_READER).cloned()
    {
        copy.manifest.name = USER_PACK_READER.into();
        candidates.push(Candidate { from_user: true, ..copy });
    }

    let mut unavailable = Vec::new();
    let trust = layers.user.config.trust.clone().unwrap_or_default();
    for installed in sharing::installed(scopes, &layers.folders, &trust, &mut layers.inputs)? {
        let from_user = installed.from_user;
        match installed.opened {
            Ok(opened) => candidates.push(Candidate {
                publisher: opened.publisher,
                from_user,
                ..Candidate::in_file(&opened.path, opened.digest, opened.manifest)
            }),
            Err(error) => unavailable.push((installed.name, from_user, error)),
        }
    }
    let names =
        candidates.iter().map(|one| &one.manifest.name).chain(unavailable.iter().map(|(name, ..)| name));
    check_plugin_names(&layers.project.config, &names.map(String::as_str).collect::<Vec<_>>())?;

    let required = unavailable.into_iter().filter_map(|(name, from_user, error)| {
        let controls = layers.controls(&name, from_user);
        let on_error = if controls.observe { crate::config::OnError::Warn } else { controls.on_error };
        controls.enabled.then_some(Unavailable { name, error, on_error })
    });
    let required = required.collect();
    assemble(layers, candidates, required)
}

pub(super) fn assemble(
    mut layers: Layers,
    candidates: Vec<Candidate>,
    unavailable: Vec<Unavailable>,
) -> Result<Policy> {
    // The user's come first, since they decide what the project may switch off.
    layers.user.carried = carried_policies(&candidates, &layers, true);
    layers.project.carried = carried_policies(&candidates, &layers, false);
    let scopes = [Some(&layers.place), None];
    let approvals = scopes.map(|project| Approvals::read(project, &layers.folders));
    let enabled = candidates.iter().filter(|one| layers.controls(&one.manifest.name, one.from_user).enabled);
    let plugins = enabled.map(|candidate| configure(candidate, &layers, &approvals));
    let plugins = plugins.collect::<Result<_>>()?;

    let mut convention_files = project_conventions(&layers.project.config, &layers.place.config_folder)?;
    convention_files
        .extend(layers.user.config.conventions.files.iter().map(|name| layers.folders.named_by_user(name)));
    let texts = [&layers.project, &layers.user].map(|one| one.config.conventions.text.trim().to_owned());
    let mut inputs = layers.inputs.clone();
    inputs.extend(scopes.map(|project| Approvals::file(project, &layers.folders)));
    inputs.sort();
    inputs.dedup();
    Ok(Policy {
        plugins,
        unavailable,
        configured: layers.configured,
        convention_texts: texts.into_iter().filter(|text| !text.is_empty()).collect(),
        convention_files,
        max_blocks: layers
            .user
            .config
            .gate
            .max_blocks
            .or(layers.project.config.gate.max_blocks)
            .map_or(DEFAULT_MAX_BLOCKS, u32::from),
        inputs,
        fingerprint: None,
    })
}

fn carried_policies(candidates: &[Candidate], layers: &Layers, of_user: bool) -> Vec<CarriedPolicy> {
    let carries =
        |one: &&Candidate| one.from_user == of_user && layers.controls(&one.manifest.name, of_user).enabled;
    candidates.iter().filter(carries).map(|one| one.manifest.policy.clone()).collect()
}

fn configure(candidate: &Candidate, layers: &Layers, approvals: &[Approvals]) -> Result<Plugin> {
    let Candidate { manifest, publisher, from_user, .. } = candidate;
    let name = &manifest.name;
    let authorities = layers.authorities(*from_user);
    authorities.iter().try_for_each(|authority| check_rule_ids(&authority.config, manifest))?;
    let controls = layers.controls(name, *from_user);
    let mut settings = settings::resolve(manifest, &authorities)?;
    match name.as_str() {
        PACK_READER if !layers.project.packs.is_empty() => {
            settings["packs"] = layers.project.packs.clone().into()
        }
        USER_PACK_READER if *from_user => settings["packs"] = layers.user.packs.clone().into(),
        _ => {}
    }

    let has_setting = |key: &String| settings::is_set(if key == "*" { &settings } else { &settings[key] });
    let handlers: Vec<_> = manifest
        .handlers()
        .filter(|(kind, _)| layers.configured || *kind != HandlerKind::Check)
        .filter(|(_, handler)| {
            handler.when.settings.is_empty() || handler.when.settings.iter().any(has_setting)
        })
        .collect();
    let enforces = |kind: &HandlerKind| matches!(kind, HandlerKind::Guard | HandlerKind::Check);
    let idle = manifest.handlers().any(|(kind, _)| enforces(&kind))
        && !handlers.iter().any(|(kind, _)| enforces(kind));

    let mut requested = grants::requested(manifest, &settings, &controls.tables);
    requested.retain(|grant| handlers.iter().any(|(_, handler)| handler.on.contains(&grant.event)));
    let (granted, pending) = requested.into_iter().partition(|grant| {
        layers.approves_all || approvals.iter().any(|given| given.allow(name, publisher, grant))
    });
    let details = Details {
        version: manifest.version.to_string(),
        description: manifest.description.clone(),
        conventions: if idle || controls.observe {
            String::new()
        } else {
            manifest.conventions.trim().into()
        },
        publisher: publisher.clone(),
        from_user: *from_user,
        settings: Value::to_string(&settings),
        verdicts: controls.verdicts,
        granted,
        pending,
    };
    Ok(Plugin {
        name: name.clone(),
        digest: candidate.digest,
        origin: candidate.origin.clone(),
        observe: controls.observe,
        on_error: controls.on_error,
        timeout_seconds: controls.timeout_seconds,
        handlers: handlers.into_iter().map(|(_, handler)| handler.clone()).collect(),
        encoded_details: postcard::to_stdvec(&details).context("cannot encode the policy")?,
        details: OnceLock::from(details),
    })
}

fn check_plugin_names(config: &Config, installed: &[&str]) -> Result<()> {
    let tables = config.plugins.keys().map(|name| ("plugins", name));
    let mut tables = tables.chain(config.settings.keys().map(|name| ("settings", name)));
    match tables.find(|(_, name)| !installed.contains(&name.as_str())) {
        Some((table, name)) => Err(config
            .file
            .error_at(&[table, name], format_args!("no plugin called `{name}` is installed"))
            .hint(format_args!("Install it with `tenter add`, or name one of: {}.", installed.join(", ")))),
        None => Ok(()),
    }
}

fn check_rule_ids(config: &Config, manifest: &Manifest) -> Result<()> {
    let name = &manifest.name;
    let mut named = config.plugins.get(name).into_iter().flat_map(|table| table.rules.keys());
    match named.find(|id| !manifest.rules.is_empty() && !manifest.rules.iter().any(|rule| rule.id == **id)) {
        Some(id) => Err(config
            .file
            .error_at(&["plugins", name, "rules", id], format_args!("the plugin `{name}` has no rule `{id}`"))
            .hint(format_args!("`tenter plugin inspect {name}` lists its rules."))),
        None => Ok(()),
    }
}

/// A cloned repository must not be able to read the user's other files out to the agent.
fn project_conventions(config: &Config, folder: &Path) -> Result<Vec<PathBuf>> {
    let inside = |name: &String| match disk::real_path(&folder.join(name)).starts_with(folder) {
        true => Ok(folder.join(name)),
        false => Err(config
            .file
            .error_at(&["conventions", "files"], format_args!("{name} is outside the project"))
            .hint("Name files of the project here, and others in your own config.")),
    };
    config.conventions.files.iter().map(inside).collect()
}
