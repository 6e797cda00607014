//! What plugins add to the help and the completions.

use clap::Command;
use clap::builder::PossibleValuesParser;
use tenter_core::text::{one_line, shorten};
use tenter_policy::{HandlerKind, Manifest};

use crate::catalog::{built_in_manifests, installed_manifests, projects_manifests};
use crate::setup::starter;

/// This reads every manifest, so it is done only when the help or the completions are wanted.
pub(super) fn with_plugins(command: Command) -> Command {
    let (built_in, installed) = (built_in_manifests().unwrap_or_default(), installed_manifests(|_| true));
    let lists = [list("Built in", &built_in, &command), list("Installed", &installed, &command)];
    let lists: Vec<_> = lists.into_iter().flatten().collect();
    let plugins = projects_manifests().unwrap_or_default();
    // Completions are code for a shell, and a project chooses its plugins.
    let is_plain = |name: &&str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    let presets =
        PossibleValuesParser::new(starter::presets(&plugins).into_iter().filter(is_plain).map(String::from));
    command.after_help(format!("Plugins add commands. {}", lists.join("\n"))).mut_subcommands(|each| {
        match each.get_name() {
            "init" => each.mut_args(|argument| {
                if argument.get_id() == "preset" { argument.value_parser(presets.clone()) } else { argument }
            }),
            _ => each,
        }
    })
}

/// Without the names that are tenter's own commands, which no plugin gets.
fn list(title: &str, plugins: &[Manifest], own: &Command) -> Option<String> {
    // clap starts a new line at `{n}`.
    let shown = |text: &str, most| one_line(&shorten(text, most)).replace("{n}", " ");
    let commands = plugins.iter().flat_map(|plugin| plugin.handlers_of(HandlerKind::Command));
    let commands =
        commands.filter(|command| command.name != "help" && own.find_subcommand(&command.name).is_none());
    let rows: Vec<_> =
        commands.map(|command| (shown(&command.name, 30), shown(&command.description, 100))).collect();
    let width = rows.iter().map(|(name, _)| name.len()).max()?;
    let lines = rows.iter().map(|(name, description)| format!("\n  {name:width$}  {description}"));
    Some(format!("{title}:{}", String::from_iter(lines)))
}
