//! `[settings.guards]`. It is read only when a rule is about to stop a call.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use tenter_globs::Globs;
use tenter_sdk::paths::{self, Place};
use tenter_sdk::{settings, terminal};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Settings {
    dev_contexts: Vec<String>,
    preset: String,
    deny_suppressions: Option<bool>,
    /// Globs by rule.
    exempt: BTreeMap<String, Vec<String>>,
}

// The host has checked them against the schema.
static SETTINGS: LazyLock<Settings> = LazyLock::new(|| settings::get().unwrap_or_default());

pub fn dev_contexts() -> &'static [String] {
    &SETTINGS.dev_contexts
}

/// Also those that name their rule and give a reason.
pub fn denies_suppressions() -> bool {
    SETTINGS.deny_suppressions.unwrap_or(SETTINGS.preset == "strict")
}

/// A glob that starts with `/` or `~/` is for paths outside the project, and any other for those inside.
pub fn exempts(rule: &str, place: &Place) -> bool {
    let is_for_it =
        |glob: &&String| glob.trim_start_matches('!').starts_with(['/', '~']) != place.in_project();
    let in_full = |glob: &String| {
        glob.replacen("~/", &format!("{}/", glob::Pattern::escape(&paths::home())), 1)
            + if glob.ends_with('/') { "**" } else { "" }
    };
    let globs: Vec<String> =
        SETTINGS.exempt.get(rule).into_iter().flatten().filter(is_for_it).map(in_full).collect();
    let path = if place.in_project() { &place.relative } else { &place.real };
    globs.iter().any(|glob| !glob.starts_with('!'))
        && Globs::parse(&globs)
            .inspect_err(|error| terminal::log(error))
            .is_ok_and(|globs| globs.include(path))
}
