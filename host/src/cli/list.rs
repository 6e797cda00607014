//! `tenter list`: the active plugins, when they run, and what they may touch.

use serde_json::json;
use tenter_core::error::Result;
use tenter_core::text::{hang, one_line};
use tenter_policy::{Plugin, Workspace, in_plain_words};

use crate::catalog::{CATALOG, plain_options};
use crate::console;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Print them as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: Arguments) -> Result<u8> {
    let workspace = Workspace::here(&plain_options())?;
    let policy = &workspace.policy;
    if arguments.json {
        console::say_json(&policy.listed().map(as_json).collect::<Vec<_>>())?;
    } else {
        console::say(policy.listed().map(describe).collect::<Vec<_>>().join("\n"));
    }
    policy.loosening_notice().iter().for_each(|notice| console::warn(format_args!("note: {notice}")));
    for missing in &policy.unavailable {
        console::warn(format_args!("{} cannot run: {}", missing.name, hang(&missing.error.to_string(), 2)));
    }
    Ok(u8::from(!policy.unavailable.is_empty()))
}

fn as_json(plugin: &Plugin) -> serde_json::Value {
    let details = plugin.details();
    json!({
        "name": plugin.name,
        "version": details.version,
        "digest": plugin.digest,
        "publisher": details.publisher,
        "mode": if plugin.observe { "observe" } else { "enforce" },
        "handlers": plugin.handlers.iter().map(|(_, handler)| json!({ "name": handler.name, "on": handler.on })).collect::<Vec<_>>(),
        "granted": details.granted,
        "pending": details.pending,
    })
}

fn describe(plugin: &Plugin) -> String {
    let details = plugin.details();
    let mode = if plugin.observe { ", observing only" } else { "" };
    let mut text = format!("{} {} ({}{mode})\n", plugin.name, details.version, details.publisher);
    if !details.description.is_empty() {
        text += &format!("  {}\n", one_line(&details.description));
    }
    if plugin.handlers.is_empty() {
        return text + "  idle: nothing is configured for it\n";
    }
    for (_, handler) in &plugin.handlers {
        text += &format!("  {} runs {}\n", handler.name, one_line(&handler.activation_in_plain_words()));
    }
    if details.pending.is_empty() || !details.granted.is_empty() {
        text += &in_plain_words(&details.granted, &CATALOG);
    }
    if !details.pending.is_empty() {
        text += &format!(
            "  waiting for `tenter trust`:\n  {}\n",
            hang(&in_plain_words(&details.pending, &CATALOG), 2)
        );
    }
    text
}
