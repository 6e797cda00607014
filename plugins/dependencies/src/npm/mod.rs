//! npm, pnpm, Yarn and Bun: how they name a package, and their manifests.

mod commands;
mod grammars;
mod initialisers;
mod registries;

use serde_json::Value;

pub use commands::read_command;
pub use registries::private_names;

use crate::install::entries;
use crate::package::{Ecosystem, Package};

/// The package that a command's word names: `name`, `@scope/name@range` or `alias@npm:name@range`.
fn specifier(text: &str) -> Option<Package> {
    let text = text.strip_prefix("npm:").unwrap_or(text);
    let (name, requirement) = split_name(text);
    dependency(name, requirement)
}

/// Splits at the `@` before the version, which is not the one that starts a scope.
pub fn split_name(text: &str) -> (&str, &str) {
    let at = text.match_indices('@').map(|(index, _)| index).find(|index| *index > 0);
    at.and_then(|at| text.get(..at).zip(text.get(at + 1..))).unwrap_or((text, ""))
}

/// None for a path, an archive, a git source, or a protocol such as `workspace:`.
fn dependency(name: &str, requirement: &str) -> Option<Package> {
    let (name, requirement) = match requirement.strip_prefix("npm:") {
        // Yarn also writes a plain range after the protocol.
        Some(range) if is_range(range) => (name, range),
        Some(target) => split_name(target),
        None => (name, requirement),
    };
    let is_file = |text: &str| {
        text.starts_with('.') || [".tgz", ".tar.gz", ".tar"].iter().any(|end| text.ends_with(end))
    };
    let is_part = |part: &str| {
        !part.is_empty()
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter))
    };
    let valid = match name.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
        Some((scope, name)) => is_part(scope) && is_part(name),
        None => is_part(name) && !is_file(name),
    };
    (valid && !is_file(requirement) && !requirement.contains([':', '/']))
        .then(|| Package::new(Ecosystem::Npm, name, requirement))
}

fn is_range(text: &str) -> bool {
    !text.starts_with(char::is_alphabetic) && !text.contains('@') && nodejs_semver::Range::parse(text).is_ok()
}

fn dependencies(manifest: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let sections = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
    sections.map(|section| &manifest[section]).into_iter().flat_map(entries)
}

pub fn read_manifest(text: &str) -> Vec<Package> {
    let manifest: Value = serde_json::from_str(text).unwrap_or_default();
    dependencies(&manifest)
        .filter_map(|(name, requirement)| dependency(name, requirement.as_str()?))
        .collect()
}

/// The versions that `catalog:` in a package.json stands for.
pub fn read_catalogs(text: &str) -> Vec<Package> {
    let package = |(keys, value): (Vec<&str>, &str)| match keys.as_slice() {
        ["catalog", name] | ["catalogs", _, name] => dependency(name, value),
        _ => None,
    };
    yaml_entries(text).into_iter().filter_map(package).collect()
}

fn unquote(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

/// Each `key: value` line of block-style YAML, with the keys that lead to it. The tools write their config
/// in this style, and a whole YAML parser would be the largest part of the plugin.
fn yaml_entries(text: &str) -> Vec<(Vec<&str>, &str)> {
    let mut open: Vec<(usize, &str)> = Vec::new();
    let mut found = Vec::new();
    for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
        let line = line.split(" #").next().unwrap_or_default().trim_end();
        let Some((key, value)) = line.split_once(": ").or(line.strip_suffix(':').map(|key| (key, ""))) else {
            continue;
        };
        let indent = key.len() - key.trim_start().len();
        open.retain(|(outer, _)| *outer < indent);
        open.push((indent, unquote(key)));
        found.push((open.iter().map(|(_, key)| *key).collect(), unquote(value)));
    }
    found
}
