//! A team's policy as one plugin: the built-in reader of rule packs, under a manifest that carries them.

use std::path::{Path, PathBuf};

use tenter_core::disk;
use tenter_core::error::{Context, Error, Result};
use tenter_policy::component::{Outline, with_manifest};
use tenter_policy::{Config, check_name, is_reserved};
use toml::{Table, Value};

use crate::catalog::{CATALOG, built_in_manifests};

pub(crate) struct Contents<'a> {
    pub name: &'a str,
    pub version: &'a semver::Version,
    pub description: &'a str,
    pub packs: &'a [PathBuf],
    /// For the built-in plugins.
    pub preset: Option<&'a str>,
    /// A file in the format of `tenter.toml`.
    pub config: Option<&'a Path>,
}

pub(crate) fn build(contents: &Contents) -> Result<Vec<u8>> {
    let name = contents.name;
    check_name(name).map_err(Error::usage)?;
    if is_reserved(name, &CATALOG) {
        return Err(Error::usage(format_args!(
            "`{name}` is the name of a built-in plugin, which is reserved"
        )));
    }
    let built_ins = built_in_manifests()?;
    let mut readers = CATALOG
        .built_ins
        .iter()
        .zip(&built_ins)
        .filter_map(|(one, manifest)| Some((one, manifest.rule_packs.as_ref()?)));
    let (reader, setting) =
        readers.next().ok_or_else(|| Error::new("no plugin of this tenter reads rule packs"))?;
    let mut manifest: Table = Outline::of(reader.bytes, reader.name)?.manifest_file(reader.name)?.parse()?;
    // It reads the packs that it carries, and no project's.
    manifest.remove("rule-packs");
    set(&mut manifest, &["name"], name.into());
    set(&mut manifest, &["version"], contents.version.to_string().into());
    set(&mut manifest, &["description"], contents.description.into());
    let packs = contents.packs.iter().map(|path| embedded(path)).collect::<Result<Vec<_>>>()?;
    set(&mut manifest, &["defaults", setting], Value::Array(packs));
    if let Some(path) = contents.config {
        carry_config(&mut manifest, path)?;
    }
    if let Some(preset) = contents.preset {
        // A name that a plugin does not have is refused with the rest of the carried policy.
        for plugin in &built_ins {
            if let Some(setting) = &plugin.init.preset {
                set(&mut manifest, &["policy", "settings", &plugin.name, setting], preset.into());
            }
        }
    }
    with_manifest(reader.bytes, name, &toml::to_string(&manifest).context("cannot encode the manifest")?)
}

fn embedded(path: &Path) -> Result<Value> {
    let missing = || Error::new(format_args!("there is no rule pack {}", path.display()));
    let text = disk::read_text(path)?.ok_or_else(missing)?;
    // The folders would tell of the publisher's machine.
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut pack = Table::new();
    set(&mut pack, &["name"], name.into());
    set(&mut pack, &["text"], text.into());
    Ok(Value::Table(pack))
}

/// A key that a plugin cannot carry is an error, so that no part of a policy is silently left behind.
fn carry_config(manifest: &mut Table, path: &Path) -> Result<()> {
    let missing = || Error::new(format_args!("there is no config file {}", path.display()));
    let file = Config::read(path)?.ok_or_else(missing)?.file;
    let refuse = |keys: &[&str]| {
        file.error_at(keys, format_args!("a plugin cannot carry `{}`", keys.join(".")))
            .hint("It carries [settings.NAME], [plugins.NAME.rules] and the text of [conventions].")
    };
    let config: Table = file.parse()?;
    for (section, content) in &config {
        match section.as_str() {
            "format" => {}
            "settings" => set(manifest, &["policy", "settings"], content.clone()),
            "conventions" => {
                for (key, value) in entries(content) {
                    if key != "text" {
                        return Err(refuse(&["conventions", key]));
                    }
                    set(manifest, &["conventions"], value.clone());
                }
            }
            "plugins" => {
                for (plugin, table) in entries(content) {
                    for (key, value) in entries(table) {
                        if key != "rules" {
                            return Err(refuse(&["plugins", plugin, key]));
                        }
                        set(manifest, &["policy", "rules", plugin], value.clone());
                    }
                }
            }
            other => return Err(refuse(&[other])),
        }
    }
    Ok(())
}

fn entries(table: &Value) -> impl Iterator<Item = (&str, &Value)> {
    table.as_table().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn set(table: &mut Table, keys: &[&str], value: Value) {
    match keys {
        [] => {}
        [last] => {
            table.insert((*last).to_owned(), value);
        }
        [first, rest @ ..] => {
            if let Value::Table(inner) = table.entry(*first).or_insert_with(|| Value::Table(Table::new())) {
                set(inner, rest, value);
            }
        }
    }
}
