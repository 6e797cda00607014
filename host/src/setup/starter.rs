//! The config that `init` writes, from the `[init]` tables of the plugins' manifests.

use std::path::Path;

use tenter_agents::FileChange;
use tenter_core::disk;
use tenter_core::error::{Context, Error, Result};
use tenter_core::release::VERSION;
use tenter_core::text::one_line;
use tenter_policy::Manifest;
use toml_edit::{DocumentMut, Item, Key, Table, Value};

const CONVENTIONS_EXAMPLE: &str =
    "What the agent is told when it starts:\n[conventions]\nfiles = [\"CONTRIBUTING.md\"]";

/// Each name once.
pub(crate) fn presets(plugins: &[Manifest]) -> Vec<&str> {
    let mut names = Vec::new();
    for name in plugins.iter().flat_map(Manifest::presets) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// The plugins that have this preset, each with the setting that takes it.
fn offering<'a>(preset: &str, plugins: &'a [Manifest]) -> Result<Vec<(&'a str, &'a str)>> {
    let having = plugins.iter().filter(|plugin| plugin.presets().contains(&preset));
    let settings: Vec<_> =
        having.filter_map(|plugin| Some((plugin.name.as_str(), plugin.init.preset.as_deref()?))).collect();
    if settings.is_empty() {
        let error = Error::usage(format_args!("no plugin has the preset `{preset}`"));
        return Err(error.hint(format_args!("Name one of: {}.", presets(plugins).join(", "))));
    }
    Ok(settings)
}

/// A new config or, if there is one, that config with the preset and the `proposed` tables. None if nothing would change.
pub(crate) fn config_change(
    path: &Path,
    preset: Option<&str>,
    proposed: &str,
    plugins: &[Manifest],
) -> Result<Option<FileChange>> {
    let present = disk::read_text(path)?;
    let mut text = present.clone().unwrap_or_else(|| new_config(VERSION, None, plugins));
    if let Some(preset) = preset {
        for (plugin, setting) in offering(preset, plugins)? {
            text =
                with_preset(&text, plugin, setting, preset).map_err(|error| error.about(path.display()))?;
        }
    }
    if !proposed.is_empty() {
        let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
        text = format!("{}{}", text.trim_end(), format!("\n{proposed}").replace('\n', ending));
    }
    Ok((present.as_ref() != Some(&text)).then(|| FileChange { path: path.to_owned(), content: Some(text) }))
}

/// Whether the text is as some version of `init` wrote it.
pub(crate) fn is_unedited(text: &str, proposed: &str, plugins: &[Manifest]) -> bool {
    let text = text.replace("\r\n", "\n");
    let text = text.strip_suffix(proposed).unwrap_or(&text);
    let version = text.lines().find_map(|line| line.strip_prefix("min-version = \"")?.strip_suffix('"'));
    let mut choices = presets(plugins).into_iter().map(Some).chain([None]);
    version.is_some_and(|version| choices.any(|preset| text == new_config(version, preset, plugins)))
}

fn new_config(version: &str, preset: Option<&str>, plugins: &[Manifest]) -> String {
    let heading = comment("This project's policy for coding agents. `tenter status` shows what is on.");
    let mut sections = vec![format!("{heading}format = 1\nmin-version = \"{version}\"\n")];
    for plugin in plugins {
        let chosen = preset.filter(|preset| plugin.presets().contains(preset)).or(plugin.default_preset());
        if let Some((setting, chosen)) = plugin.init.preset.as_ref().zip(chosen) {
            let (name, note) = (&plugin.name, comment(&plugin.init.note));
            sections.push(format!(
                "[settings.{name}]\n{note}{} = {}\n",
                Key::new(setting),
                Value::from(chosen)
            ));
        }
    }
    let examples = plugins.iter().map(|plugin| plugin.init.example.as_str()).filter(|text| !text.is_empty());
    sections.extend([CONVENTIONS_EXAMPLE].into_iter().chain(examples).map(comment));
    sections.join("\n")
}

/// Nothing in a manifest's text can end the comment.
fn comment(text: &str) -> String {
    text.lines().map(|line| format!("# {}\n", one_line(line))).collect()
}

/// The rest of the config stays as it was written.
fn with_preset(text: &str, plugin: &str, setting: &str, preset: &str) -> Result<String> {
    let body = text.trim_start_matches('\u{feff}');
    let mut document = body.parse::<DocumentMut>().context("it is not valid TOML")?;
    let not_a_table = || Error::new(format_args!("`settings.{plugin}` must be a table"));
    let mut item = document.as_item_mut();
    for key in ["settings", plugin] {
        let mut table = Table::new();
        table.set_implicit(true);
        let new = if item.is_inline_table() {
            Item::Value(table.into_inline_table().into())
        } else {
            Item::Table(table)
        };
        item = item.as_table_like_mut().ok_or_else(not_a_table)?.entry(key).or_insert(new);
    }
    let present =
        item.as_table_like_mut().ok_or_else(not_a_table)?.entry(setting).or_insert(toml_edit::value(""));
    if present.as_str() == Some(preset) {
        return Ok(text.into());
    }
    let mut value = Value::from(preset);
    if let Some(old) = present.as_value() {
        value.decor_mut().clone_from(old.decor());
    }
    *present = Item::Value(value);

    // toml_edit drops carriage returns.
    let ending = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let mark = text.strip_suffix(body).unwrap_or_default();
    Ok(format!("{mark}{}", document.to_string().replace("\r\n", "\n").replace('\n', ending)))
}
