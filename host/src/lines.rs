//! Which lines one text adds to another, and which it removes.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

/// A diff can take quadratic time. After this long, what is left to compare counts as all replaced.
const DIFF_TIME: Duration = Duration::from_millis(300);

pub(crate) struct Difference<'a> {
    pub old: Vec<&'a str>,
    pub new: Vec<&'a str>,
    /// Indexes into `old`.
    pub removed: Vec<Range<usize>>,
    /// Indexes into `new`.
    pub added: Vec<Range<usize>>,
}

impl<'a> Difference<'a> {
    /// Line endings and a byte order mark make no difference.
    pub fn between(old: &'a str, new: &'a str) -> Self {
        let [old, new] =
            [old, new].map(|text| text.trim_start_matches('\u{feff}').lines().collect::<Vec<_>>());
        let steps = similar::capture_diff_slices_deadline(
            Algorithm::Myers,
            &old,
            &new,
            Some(Instant::now() + DIFF_TIME),
        );
        let changes = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
        let removed =
            changes.clone().map(|step| step.old_range()).filter(|range| !range.is_empty()).collect();
        let added = changes.map(|step| step.new_range()).filter(|range| !range.is_empty()).collect();
        Self { old, new, removed, added }
    }
}
