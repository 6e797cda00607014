//! Which lines one text adds to another, and which it removes.

use std::collections::HashSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::error::{Error, Result};
use crate::limits;

/// A diff can take quadratic time. After this long, what is left to compare counts as all replaced.
const DIFF_TIME: Duration = Duration::from_millis(300);

pub struct Difference<'a> {
    pub old: Vec<&'a str>,
    pub new: Vec<&'a str>,
    /// Indexes into `old`.
    pub removed: Vec<Range<usize>>,
    /// Indexes into `new`.
    pub added: Vec<Range<usize>>,
}

impl<'a> Difference<'a> {
    /// Line endings and a byte order mark make no difference.
    pub fn between(old: &'a str, new: &'a str) -> Result<Self> {
        let longest = [old, new].map(|text| memchr::memchr_iter(b'\n', text.as_bytes()).count());
        if longest.iter().any(|lines| *lines > limits::COMPARED_LINES) {
            let most = limits::COMPARED_LINES / 1_000_000;
            return Err(Error::new(format_args!(
                "the file has more than {most} million lines, too many to compare"
            )));
        }
        let [old, new] =
            [old, new].map(|text| text.trim_start_matches('\u{feff}').lines().collect::<Vec<_>>());
        // A line that only one side has cannot match. Without those, a rewrite leaves little to compare.
        let (old_places, old_shared) = shared(&old, &new);
        let (new_places, new_shared) = shared(&new, &old);
        let deadline = Some(Instant::now() + DIFF_TIME);
        let steps =
            similar::capture_diff_slices_deadline(Algorithm::Myers, &old_shared, &new_shared, deadline);
        let kept = steps.iter().filter(|step| step.tag() == DiffTag::Equal);
        let removed = gaps(kept.clone().flat_map(|step| &old_places[step.old_range()]), old.len());
        let added = gaps(kept.flat_map(|step| &new_places[step.new_range()]), new.len());
        Ok(Self { old, new, removed, added })
    }
}

/// The lines that `other` has too, and their indexes.
fn shared<'a>(lines: &[&'a str], other: &[&str]) -> (Vec<usize>, Vec<&'a str>) {
    let other: HashSet<_> = other.iter().copied().collect();
    lines.iter().copied().enumerate().filter(|(_, line)| other.contains(line)).unzip()
}

/// What rising indexes leave out of `0..length`.
fn gaps<'a>(kept: impl Iterator<Item = &'a usize>, length: usize) -> Vec<Range<usize>> {
    let mut next = 0;
    let before = |index: usize| std::mem::replace(&mut next, index + 1)..index;
    kept.copied().chain([length]).map(before).filter(|gap| !gap.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::Difference;

    #[test]
    fn changed_lines_keep_their_places_among_the_others() {
        let difference = Difference::between("a\ngone\nb\nc\nlast\n", "new\nnewer\na\nb\na\nc\n").unwrap();
        assert_eq!((difference.removed, difference.added), (vec![1..2, 4..5], vec![0..2, 4..5]));
    }

    #[test]
    fn the_line_that_a_huge_rewrite_keeps_is_not_counted() {
        let text = |word: &str| {
            let half = String::from_iter((0..50_000).map(|number| format!("{word} {number}\n")));
            format!("{half}kept\n{half}")
        };
        assert_eq!(
            Difference::between(&text("old"), &text("new")).unwrap().added,
            [0..50_000, 50_001..100_001]
        );
    }
}
