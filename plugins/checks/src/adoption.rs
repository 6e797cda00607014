//! Which of a step's tools the project has adopted. No other is demanded, and no other holds the gate.

use tenter_sdk::Result;

use crate::folders::{ancestors, matching, text_of};
use crate::settings::{Language, Moment, Settings, Stage, Step, matches, regex};
use crate::tools::{Signs, Tool};

pub fn shows(signs: &Signs, folder: &str) -> Result<bool> {
    for (name, pattern) in signs {
        for file in matching(folder, name) {
            if pattern.is_empty() || regex(pattern)?.is_match(&text_of(&file)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

pub fn shows_at_or_above(signs: &Signs, folder: &str) -> Result<bool> {
    ancestors(folder).try_fold(false, |found, folder| Ok(found || shows(signs, folder)?))
}

/// Without comments, in which a project may name a tool that it has dropped.
fn chores(settings: &Settings) -> &str {
    settings.chores.get_or_init(|| {
        let texts =
            settings.patterns.chores.iter().flat_map(|glob| matching("", glob)).map(|file| text_of(&file));
        let text = texts.collect::<Vec<_>>().join("\n");
        text.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n")
    })
}

fn is_ruled_out(settings: &Settings, tool: &Tool, folder: &str) -> Result<bool> {
    let is_left_out = tool.idle_if_mentioned.is_some()
        && !is_used(settings, tool)
        && matches(tool.idle_if_mentioned.as_deref(), chores(settings))?
        && !matches(tool.mentioned.as_deref(), chores(settings))?;
    Ok(is_left_out || shows_at_or_above(&tool.unless, folder)?)
}

fn is_used(settings: &Settings, tool: &Tool) -> bool {
    settings.used_tools.iter().any(|used| *used == tool.name || *used == tool.label)
}

/// The tools whose config is nearest to `folder`, among `reach` folders upwards, and where that is.
pub fn configured<'a>(
    settings: &Settings,
    tools: &[Tool],
    folder: &'a str,
    reach: usize,
) -> Result<Option<(Vec<Tool>, &'a str)>> {
    let nearest_first: Vec<_> = ancestors(folder).take(reach).collect();
    let workspaces = nearest_first.iter().rev().map(|place| (*place, true));
    for (place, as_workspace) in workspaces.chain(nearest_first.iter().map(|place| (*place, false))) {
        let mut found = Vec::new();
        for tool in tools {
            if shows(if as_workspace { &tool.workspace_when } else { &tool.when }, place)?
                && (tool.only_with.is_empty() || shows_at_or_above(&tool.only_with, place)?)
                && !is_ruled_out(settings, tool, place)?
            {
                found.push(tool.clone());
            }
        }
        if !found.is_empty() {
            return Ok(Some((found, place)));
        }
    }
    Ok(None)
}

/// The tools for a project that has a config for none of them.
pub fn unconfigured(
    settings: &Settings,
    language: &Language,
    step: &Step,
    tools: &[Tool],
    home: &str,
    moment: Moment,
) -> Result<Vec<Tool>> {
    let is_asked_for = step.tools.is_some() || step.enabled == Some(true);
    let (mut adopted, mut others) = (Vec::new(), Vec::new());
    for tool in tools.iter().filter(|tool| !tool.needs_config) {
        let is_mentioned = || -> Result<bool> {
            let manifests = language.manifests.iter().flat_map(|name| matching(home, name));
            let mut texts = manifests
                .filter(|file| file.ends_with(".json"))
                .map(|file| text_of(&file))
                .chain([chores(settings).into()]);
            texts.try_fold(false, |found, text| Ok(found || matches(tool.mentioned.as_deref(), &text)?))
        };
        let needs_a_sign = !tool.when.is_empty() || !tool.only_with.is_empty() || tool.mentioned.is_some();
        let is_adopted = step.tools.is_some()
            || is_used(settings, tool)
            || shows_at_or_above(&tool.only_with, home)?
            || (tool.mentioned.is_some() && is_mentioned()?)
            || (is_asked_for && needs_a_sign && (tool.fallback || tool.mentioned.is_some()));
        if is_adopted && !is_ruled_out(settings, tool, home)? {
            adopted.push(tool.clone());
        } else if !needs_a_sign || (tool.fallback && moment == Moment::Edit && step.stage == Stage::Check) {
            others.push(tool.clone());
        }
    }
    others.iter_mut().for_each(|tool| tool.is_unadopted = true);
    Ok(if adopted.is_empty() { others } else { adopted })
}

/// With those swapped that this project has to start in another way.
pub fn as_launched(settings: &Settings, tools: Vec<Tool>, folder: &str) -> Result<Vec<Tool>> {
    let launched = |tool: Tool| {
        let mut ways = tool.instead.iter();
        match ways.find(|(file, _)| ancestors(folder).any(|place| !matching(place, file).is_empty())) {
            Some((_, other)) => settings.tool(other),
            None => Ok(tool),
        }
    };
    tools.into_iter().map(launched).collect()
}
