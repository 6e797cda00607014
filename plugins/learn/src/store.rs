//! The corrections of a project and of an agent session, and what has been dismissed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tenter_sdk::state::{self, Scope};
use tenter_sdk::{Result, event};

use crate::history::Failure;
use crate::id_of;

/// The format's version is in the key, so that no release overwrites another's data.
const KEY: &str = "learned-v1";

const MOST_IN_PROJECT: usize = 200;

/// With each cut short, these fit in the 10,000 characters of context that Claude Code takes from a hook.
const MOST_IN_SESSION: usize = 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Project {
    /// The latest is last.
    pub corrections: Vec<Correction>,
    /// By id, the sessions in which a rule had failed when it was dismissed.
    pub dismissed_failures: BTreeMap<String, BTreeSet<String>>,
}

#[derive(Serialize, Deserialize)]
pub struct Correction {
    pub id: String,
    pub text: String,
    pub times: usize,
    pub dismissed: bool,
}

pub fn load() -> Result<Project> {
    Ok(state::get(Scope::Project, KEY)?.unwrap_or_default())
}

/// A correction that was dismissed waits again once it is repeated.
pub fn record(texts: &[String]) -> Result<()> {
    state::update(Scope::Project, KEY, |project: &mut Project| {
        for text in texts {
            let id = id_of(text);
            let before =
                project.corrections.iter().find(|known| known.id == id).map_or(0, |known| known.times);
            project.corrections.retain(|known| known.id != id);
            project.corrections.push(Correction {
                id,
                text: text.clone(),
                times: before + 1,
                dismissed: false,
            });
        }
        keep_latest(&mut project.corrections, MOST_IN_PROJECT);
    })?;
    if event::session().is_none() {
        return Ok(());
    }
    state::update(Scope::Session, KEY, |session: &mut Vec<String>| {
        for text in texts {
            session.retain(|known| id_of(known) != id_of(text));
            session.push(text.clone());
        }
        keep_latest(session, MOST_IN_SESSION);
    })
}

fn keep_latest<T>(entries: &mut Vec<T>, most: usize) {
    entries.drain(..entries.len().saturating_sub(most));
}

/// This agent session's corrections, oldest first, less those that were dismissed.
pub fn of_session() -> Result<Vec<String>> {
    if event::session().is_none() {
        return Ok(Vec::new());
    }
    let mut texts: Vec<String> = state::get(Scope::Session, KEY)?.unwrap_or_default();
    if !texts.is_empty() {
        let project = load()?;
        texts.retain(|text| !project.corrections.iter().any(|known| known.dismissed && known.text == *text));
    }
    Ok(texts)
}

/// `failures` is all that the gate's history holds. What has dropped out of it is forgotten here too.
pub fn dismiss(ids: &BTreeSet<&str>, failures: &[Failure]) -> Result<()> {
    state::update(Scope::Project, KEY, |project: &mut Project| {
        for correction in &mut project.corrections {
            correction.dismissed |= ids.contains(correction.id.as_str());
        }
        project.dismissed_failures.retain(|id, _| failures.iter().any(|failure| failure.id == *id));
        for failure in failures.iter().filter(|failure| ids.contains(failure.id.as_str())) {
            project.dismissed_failures.insert(failure.id.clone(), failure.sessions.clone());
        }
    })
}
