//! Which new file is a deleted one under another name. Git only knows of the moves that were staged.

use std::collections::{BTreeMap, HashSet};

/// As for git, half of the lines must be the same.
const LEAST_SIMILARITY: f64 = 0.5;

/// Each file is a path and its text. Gives the earlier path by the new one.
pub(crate) fn pair(deleted: &[(&str, String)], added: &[(&str, String)]) -> BTreeMap<String, String> {
    fn lines<'a>((path, text): &'a (&str, String)) -> (&'a str, HashSet<&'a str>) {
        (path, text.lines().map(str::trim).filter(|line| !line.is_empty()).collect())
    }
    let deleted: Vec<_> = deleted.iter().map(lines).collect();
    let mut candidates = Vec::new();
    for (new_path, new) in added.iter().map(lines) {
        for (old_path, old) in &deleted {
            let similarity = new.intersection(old).count() as f64 / new.len().max(old.len()).max(1) as f64;
            candidates.extend((similarity >= LEAST_SIMILARITY).then_some((similarity, new_path, *old_path)));
        }
    }
    candidates.sort_by(|left, right| right.0.total_cmp(&left.0));
    let (mut pairs, mut used) = (BTreeMap::new(), HashSet::new());
    for (_, new, old) in candidates {
        if !pairs.contains_key(new) && used.insert(old) {
            pairs.insert(new.to_owned(), old.to_owned());
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_deleted_file_goes_to_the_new_one_that_is_most_like_it() {
        let deleted = [("old", "a\nb\nc\nd\n".into()), ("other", "x\ny\n".into())];
        let added =
            [("copy", "a\nb\nc\nz\n".into()), ("moved", " a\r\nb\nc\nd\n".into()), ("new", "q\n".into())];
        assert_eq!(super::pair(&deleted, &added), [("moved".into(), "old".into())].into());
    }
}
