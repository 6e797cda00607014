//! The project files that a grant to read or to write is about.

use serde::{Deserialize, Serialize};
use tenter_core::disk::stays_inside;
use tenter_core::patterns::{Pattern, any_matches};
use tenter_policy::Mistake;

use crate::capabilities::values::{is_subset, names_outside_file};

/// The project files that match `glob` and every list of `within`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Files {
    pub glob: Pattern,
    /// The manifest's exclusions and the configs' narrowings.
    pub(crate) within: Vec<Vec<Pattern>>,
}

impl Files {
    pub(super) fn include(&self, path: &str) -> bool {
        self.glob.matches(path) && self.within.iter().all(|list| any_matches(list, path))
    }

    /// The folder, if this is all of one: `.` for the project.
    pub(crate) fn whole_folder(&self) -> Option<&str> {
        let folder = if self.glob.text() == "**" { "." } else { self.glob.text().strip_suffix("/**")? };
        (self.within.is_empty() && !folder.contains(['*', '?', '[', '{', '\\'])).then_some(folder)
    }

    pub(crate) fn cover(&self, other: &Self) -> bool {
        let holds = |folder: &str| folder == "." || other.glob.text().starts_with(&format!("{folder}/"));
        self.whole_folder().is_some_and(holds)
            || (self.glob == other.glob && is_subset(&self.within, &other.within))
    }

    /// One set for each glob of a manifest's list, each with all of its exclusions.
    pub(super) fn listed(globs: Vec<Pattern>) -> Result<Vec<Self>, Mistake> {
        if let Some(glob) =
            globs.iter().map(Pattern::text).find(|glob| names_outside_file(glob) || !stays_inside(glob))
        {
            return Err(Mistake::new(format_args!("`{glob}` is not inside the project")));
        }
        let (excluded, included): (Vec<_>, Vec<_>) = globs.into_iter().partition(Pattern::excludes);
        let within = if excluded.is_empty() { Vec::new() } else { vec![excluded] };
        Ok(included.into_iter().map(|glob| Self { glob, within: within.clone() }).collect())
    }

    /// None if the limit leaves nothing.
    pub(crate) fn within(mut self, limit: Option<&[Pattern]>) -> Option<Self> {
        self.within.extend(limit.map(<[Pattern]>::to_vec));
        limit.is_none_or(|list| !list.is_empty()).then_some(self)
    }

    pub(super) fn in_plain_words(&self) -> String {
        match self.whole_folder() {
            Some(".") => return "every file in the project, secrets such as .env included".into(),
            Some(folder) => return format!("every file in {folder}/, secrets such as .env included"),
            None => {}
        }
        let mut phrase = format!("project files matching {}", self.glob.text());
        for list in &self.within {
            for (excluding, label) in [(false, "only within"), (true, "except")] {
                let globs = list.iter().filter(|glob| glob.excludes() == excluding);
                let globs: Vec<_> = globs.map(|glob| glob.text().trim_start_matches('!')).collect();
                if !globs.is_empty() {
                    phrase += &format!(", {label} {}", globs.join(" "));
                }
            }
        }
        phrase
    }
}
