//! Finds the rules of one pack that decide a call.

use std::collections::BTreeSet;

use tenter_sdk::paths::Place;
use tenter_sdk::{Decision, Result, Verdict};

use crate::call::{Call, Part, Pipeline};
use crate::pack::{Action, Pack, Rule};
use crate::pattern::Pattern;

pub fn judge(pack: &Pack, name: &str, call: &Call) -> Result<Vec<Decision>> {
    let tools = [call.tool.as_str(), call.agent_tool.as_str()];
    let lowered_tools = tools.join(" ").to_ascii_lowercase();
    let is_shell = call.tool == "shell";
    let candidates: Vec<&Rule> = pack
        .rules
        .iter()
        .filter(|rule| if is_shell { rule.covers_shell } else { rule.command.is_none() })
        .filter(|rule| rule.tool.as_ref().is_none_or(|tool| tool.is_possible_in(&lowered_tools)))
        .filter(|rule| rule.command.as_ref().is_none_or(|command| command.is_possible_in(&call.lowered)))
        .collect();

    let mut matched = BTreeSet::new();
    for part in &call.parts {
        for (index, rule) in candidates.iter().enumerate() {
            if matches_part(rule, part)? && matches_any(rule.tool.as_ref(), &tools)? {
                matched.insert(index);
                if rule.action != Action::Log {
                    break;
                }
            }
        }
    }
    for pipeline in &call.pipelines {
        for (index, rule) in candidates.iter().enumerate() {
            if matches_pipeline(rule, pipeline, call)? && matches_any(rule.tool.as_ref(), &tools)? {
                matched.insert(index);
                break;
            }
        }
    }
    Ok(matched
        .into_iter()
        .filter_map(|index| candidates.get(index))
        .map(|rule| decision(rule, name))
        .collect())
}

/// A condition that is left out holds.
fn matches_any(pattern: Option<&Pattern>, texts: &[impl AsRef<str>]) -> Result<bool> {
    let Some(pattern) = pattern else { return Ok(true) };
    let regex = pattern.regex()?;
    Ok(texts.iter().any(|text| regex.is_match(text.as_ref())))
}

fn matches_part(rule: &Rule, part: &Part) -> Result<bool> {
    Ok(matches_any(rule.command.as_ref(), &part.spellings)? && matches_paths(rule, part)?)
}

fn matches_paths(rule: &Rule, part: &Part) -> Result<bool> {
    let Some(pattern) = &rule.path else { return Ok(true) };
    let mut count = 0;
    for place in part.places() {
        count += usize::from(matches_place(pattern, place)?);
    }
    // One allowed path must not excuse the others.
    Ok(count > 0 && (rule.action != Action::Allow || count == part.places().len()))
}

fn matches_place(pattern: &Pattern, place: &Place) -> Result<bool> {
    let mut texts = vec![place.relative.as_str()];
    // A rule on what is in a folder also covers removing or moving the folder.
    let as_folder = (place.kind == "folder").then(|| format!("{}/", place.relative));
    texts.extend(as_folder.as_deref());
    if pattern.source().starts_with("^/") && !place.in_project() {
        texts.extend([place.real.as_str(), place.path.as_str()]);
    }
    texts.retain(|text| pattern.is_possible_in(&text.to_ascii_lowercase()));
    Ok(!texts.is_empty() && matches_any(Some(pattern), &texts)?)
}

fn matches_pipeline(rule: &Rule, pipeline: &Pipeline, call: &Call) -> Result<bool> {
    let applies = matches!(rule.action, Action::Ask | Action::Deny) && rule.command.is_some();
    if !applies || !matches_any(rule.command.as_ref(), &pipeline.spellings)? {
        return Ok(false);
    }
    let mut has_path = rule.path.is_none();
    for part in pipeline.members.iter().filter_map(|index| call.parts.get(*index)) {
        // The rule had its turn with that command, where an earlier `allow` may have won.
        if matches_part(rule, part)? {
            return Ok(false);
        }
        has_path |= matches_paths(rule, part)?;
    }
    Ok(has_path)
}

fn decision(rule: &Rule, pack: &str) -> Decision {
    let verdict = match rule.action {
        Action::Allow => Verdict::Allow,
        Action::Log => Verdict::Log,
        Action::Warn => Verdict::Warn,
        Action::Ask => Verdict::Ask,
        Action::Deny => Verdict::Deny,
    };
    let description = rule.description.as_deref().unwrap_or("The call matches this rule").trim();
    Decision::new(verdict, rule.id.as_str(), format!("{description} ({pack}, line {})", rule.line))
}
