//! What a plugin may touch in each event: what it asked for, less what the config narrows.

pub(crate) mod approvals;
pub(crate) mod identity;
mod requests;
mod wording;

use serde::{Deserialize, Serialize};

use crate::event::EventKind;
use crate::manifest::Program;
use crate::patterns::{Pattern, any_matches};

pub(crate) use requests::requested;
pub(crate) use wording::{in_brief, in_plain_words};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grant {
    pub event: EventKind,
    pub capability: Capability,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Capability {
    Read(Files),
    ReadOutside(String),
    Write(Files),
    Variable(String),
    Host(String),
    Run(String, Box<Program>),
    State,
    Records,
    /// What `Read` covers of `.git` and of files of secrets. Listed only while it waits: it comes with any
    /// approval of the plugin or its signer.
    ReadPrivate,
}

/// The project files that match `glob` and every list of `within`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Files {
    pub glob: Pattern,
    /// The manifest's exclusions and the configs' narrowings.
    pub within: Vec<Vec<Pattern>>,
}

impl Files {
    pub fn include(&self, path: &str) -> bool {
        self.glob.matches(path) && self.within.iter().all(|list| any_matches(list, path))
    }

    /// The folder, if this is all of one: `.` for the project.
    pub fn whole_folder(&self) -> Option<&str> {
        let folder = if self.glob.text() == "**" { "." } else { self.glob.text().strip_suffix("/**")? };
        (self.within.is_empty() && !folder.contains(['*', '?', '[', '{', '\\'])).then_some(folder)
    }

    fn cover(&self, other: &Self) -> bool {
        let holds = |folder: &str| folder == "." || other.glob.text().starts_with(&format!("{folder}/"));
        self.whole_folder().is_some_and(holds)
            || (self.glob == other.glob && is_subset(&self.within, &other.within))
    }
}

impl Grant {
    pub fn needs_approval(&self) -> bool {
        !matches!(
            self.capability,
            Capability::Read(_) | Capability::State | Capability::Records | Capability::ReadPrivate
        )
    }

    /// Whether `other` allows nothing that this does not.
    pub fn covers(&self, other: &Self) -> bool {
        use Capability::{Read, Run, Write};
        self.event == other.event
            && match (&self.capability, &other.capability) {
                (Read(wide), Read(narrow)) | (Write(wide), Write(narrow)) => wide.cover(narrow),
                (Run(_, wide), Run(_, narrow)) => {
                    (&wide.args, &wide.slots, &wide.env) == (&narrow.args, &narrow.slots, &narrow.env)
                        && is_subset(&narrow.program, &wide.program)
                        && is_subset(&narrow.search, &wide.search)
                        && is_subset(&narrow.pass_env, &wide.pass_env)
                        && is_subset(&narrow.writes, &wide.writes)
                        && (wide.network || !narrow.network)
                }
                (wide, narrow) => wide == narrow,
            }
    }
}

/// The grants of `new` that go beyond those of `old`.
pub(crate) fn widening(old: &[Grant], new: &[Grant]) -> Vec<Grant> {
    new.iter().filter(|grant| !old.iter().any(|had| had.covers(grant))).cloned().collect()
}

pub(crate) fn names_outside_file(entry: &str) -> bool {
    entry.starts_with(['/', '~', '$'])
}

fn is_subset<T: PartialEq>(few: &[T], many: &[T]) -> bool {
    few.iter().all(|item| many.contains(item))
}
