//! Applies YAML rule packs to a tool call.
//!
//! This crate is internal to tenter, and has no stable API. What is public is there for the fuzz targets.

mod cache;
mod call;
mod judge;
mod pack;
mod pattern;
mod re2;
#[cfg(test)]
mod tests;

use serde::Deserialize;
use tenter_sdk::{Decision, Result, settings, terminal};

pub use pack::parse as parse_pack;
pub use pattern::Pattern;

tenter_sdk::guards! { "packs" => apply_packs }

#[derive(Deserialize)]
struct Settings {
    #[serde(default)]
    packs: Vec<Source>,
}

#[derive(Deserialize)]
struct Source {
    name: String,
    text: String,
}

fn apply_packs() -> Result<Vec<Decision>> {
    let Settings { packs } = settings::get()?;
    let call = call::Call::current();
    let mut decisions = Vec::new();
    for Source { name, text } in &packs {
        match cache::load(text) {
            Ok(pack) => {
                pack.doubts.iter().for_each(|doubt| terminal::log(&format!("{name}: {doubt}")));
                decisions.extend(judge::judge(&pack, name, &call)?);
            }
            Err(problem) => {
                let message = format!("The rule pack {name} is broken: {problem}");
                // Reading stays possible, so that the agent can look into the fault.
                if !matches!(call.tool.as_str(), "read_file" | "search") {
                    return Err(message.into());
                }
                let advice = "Tell the user. Until they fix the pack, only reading and searching work.";
                decisions.push(Decision::warn("broken-pack", message).instead(advice));
            }
        }
    }
    Ok(decisions)
}
