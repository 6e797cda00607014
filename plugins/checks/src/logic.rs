//! Which changed lines are new logic, as against code that was only moved, renamed or laid out anew.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;

use tenter_sdk::{Result, changes, files, snapshots};

use crate::folders::contains;
use crate::settings::{Language, Settings, regex};

const KEYWORDS: [&str; 40] = [
    "and", "assert", "await", "break", "case", "catch", "continue", "def", "defer", "del", "do", "elif",
    "else", "except", "false", "finally", "fn", "for", "func", "function", "go", "if", "in", "is", "lambda",
    "loop", "match", "nil", "none", "not", "null", "or", "raise", "return", "switch", "throw", "true", "try",
    "while", "yield",
];
const IMPORTS: [&str; 9] =
    ["import ", "from ", "use ", "pub use ", "pub(crate) use ", "mod ", "pub mod ", "export {", "export *"];
const COMMENTS: [&str; 3] = ["#", "//", "/*"];

#[derive(Default)]
pub struct NewLogic {
    /// For each touched file that tests should cover.
    pub lines: BTreeMap<String, BTreeSet<u32>>,
    /// Whether a test file has lost logic or may be switched off, so that old code may have lost its cover.
    pub lost_tests: bool,
}

/// Counts things, so that each one removed excuses only one added.
struct Pool<T>(HashMap<T, usize>);

impl<T: Eq + Hash> Pool<T> {
    fn of(items: impl IntoIterator<Item = T>) -> Self {
        let mut counts = HashMap::new();
        items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
        Self(counts)
    }

    fn take(&mut self, item: &T) -> bool {
        self.0.get_mut(item).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}

/// One file's lines that only one of its two texts has.
struct Edit {
    added: Vec<(u32, String)>,
    removed: Vec<String>,
}

impl NewLogic {
    pub fn of(settings: &Settings, language: &Language, folder: &str, sources: &[String]) -> Result<Self> {
        let tests = language.test_file_pattern()?;
        let mut changed = changes::files()?;
        changed.retain(|file| language.is_source(&file.path) && contains(folder, &file.path));
        let mut earlier_names = BTreeMap::new();
        for file in changed.iter().filter(|file| !file.deleted) {
            earlier_names.insert(&file.path, snapshots::name_at_start(&file.path)?);
        }
        let (mut code, mut test_edits) = (BTreeMap::new(), Vec::new());
        for file in &changed {
            let was_moved = file.deleted && earlier_names.values().flatten().any(|name| *name == file.path);
            let earlier =
                earlier_names.get(&file.path).cloned().unwrap_or((!was_moved).then(|| file.path.clone()));
            let edit = Edit::of(&file.path, earlier.as_deref())?;
            match tests.as_ref().is_some_and(|tests| tests.is_match(&file.path)) {
                true => test_edits.push(edit),
                false => drop(code.insert(file.path.clone(), edit)),
            }
        }
        let added_to_tests = test_edits.iter().flat_map(|edit| &edit.added).map(|(_, line)| line);
        let switches_off = regex(&settings.patterns.switches_off)?;
        let mut added_to_code = code.values().flat_map(|edit| &edit.added).map(|(_, line)| line.trim());
        let lost_tests = added_to_tests.clone().any(|line| switches_off.is_match(line))
            || !is_made_of(test_edits.iter().flat_map(|edit| &edit.removed), added_to_tests)
            || added_to_code.any(|line| line.starts_with("#[ignore"))
            || code.values().flat_map(|edit| &edit.removed).any(|line| line.trim() == "#[test]");
        let mut lines = new_lines(&code);
        lines.retain(|path, _| sources.contains(path));
        Ok(Self { lines, lost_tests })
    }
}

impl Edit {
    fn of(path: &str, earlier_name: Option<&str>) -> Result<Self> {
        let now = files::read_text(path)?.unwrap_or_default();
        let before = earlier_name.and_then(|name| snapshots::text_at_start(name).ok()?).unwrap_or_default();
        let ranges = changes::lines(path)?;
        let numbered = (1..).zip(now.lines());
        let (added, kept): (Vec<_>, Vec<_>) =
            numbered.partition(|(number, _)| ranges.iter().any(|range| range.contains(*number)));
        let mut kept = Pool::of(kept.into_iter().map(|(_, line)| line));
        Ok(Self {
            removed: before.lines().filter(|line| !kept.take(line)).map(String::from).collect(),
            added: added.into_iter().map(|(number, line)| (number, line.into())).collect(),
        })
    }
}

fn new_lines(edits: &BTreeMap<String, Edit>) -> BTreeMap<String, BTreeSet<u32>> {
    let is_reworded = |edit: &Edit| is_made_of(edit.added.iter().map(|(_, line)| line), edit.removed.iter());
    let mut removed = Pool::of(edits.values().flat_map(|edit| &edit.removed).map(|line| skeleton(line)));
    let mut lines = BTreeMap::new();
    for (path, edit) in edits {
        let mut is_new = |line: &str| {
            let skeleton = skeleton(line);
            !skeleton.is_empty() && !removed.take(&skeleton)
        };
        let mut new: BTreeSet<_> =
            edit.added.iter().filter(|(_, line)| is_new(line)).map(|(number, _)| *number).collect();
        if is_reworded(edit) {
            new.clear();
        }
        lines.insert(path.clone(), new);
    }
    lines
}

/// Whether the first lines have nothing that the second lack, however they are broken.
fn is_made_of<'a>(lines: impl Iterator<Item = &'a String>, others: impl Iterator<Item = &'a String>) -> bool {
    let mut parts = Pool::of(others.flat_map(|line| skeleton(line)));
    lines.flat_map(|line| skeleton(line)).all(|part| parts.take(&part))
}

/// What a line does, without the names and texts that it does it with: its keywords, operators, numbers and calls.
fn skeleton(line: &str) -> Vec<String> {
    let mut rest = line.trim();
    let (is_an_argument, mut depth, mut parts) = (rest.ends_with(','), 0, Vec::new());
    if IMPORTS.iter().any(|start| rest.starts_with(start)) || rest.starts_with("* ") {
        return parts;
    }
    while let Some(first) =
        rest.chars().next().filter(|_| !COMMENTS.iter().any(|mark| rest.starts_with(mark)))
    {
        let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let in_operator = |letter: char| "+-*/%<>=!&|^~?".contains(letter);
        let length_while =
            |test: &dyn Fn(char) -> bool| rest.find(|letter| !test(letter)).unwrap_or(rest.len());
        let length = match first {
            '"' | '\'' | '`' => rest[1..].find(first).map_or(1, |end| end + 2),
            _ if in_word(first) => length_while(&in_word),
            _ if in_operator(first) => length_while(&in_operator),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        depth += i32::from(first == '(') - i32::from(first == ')');
        if first.is_ascii_digit() || KEYWORDS.contains(&token.to_lowercase().as_str()) {
            parts.push(token.to_owned());
        } else if in_word(first) && (after.starts_with('(') || after.starts_with("!(")) {
            parts.push("call".into());
        } else if in_operator(first) && !(token == "=" && (depth > 0 || is_an_argument)) {
            parts.push(token.to_owned());
        }
        rest = after;
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file is its removed and its added lines. Gives the added lines that are new logic.
    fn new_among(files: &[(&[&str], &[&str])]) -> Vec<String> {
        let edit = |(index, (removed, added)): (usize, &(&[&str], &[&str]))| {
            let added = (1..).zip(added.iter().map(ToString::to_string)).collect();
            (index.to_string(), Edit { added, removed: removed.iter().map(ToString::to_string).collect() })
        };
        let edits: BTreeMap<_, _> = files.iter().enumerate().map(edit).collect();
        let lines = new_lines(&edits).into_iter();
        lines
            .flat_map(|(path, new)| {
                new.into_iter()
                    .map(|number| edits[&path].added[number as usize - 1].1.clone())
                    .collect::<Vec<_>>()
            })
            .collect()
    }

    #[test]
    fn renames_moves_and_new_arguments_are_no_logic() {
        let none: [&str; 0] = [];
        assert_eq!(
            new_among(&[(&["x = old(a) + 1"], &["x = util.new(a, strict=b) + 1", "import util"])]),
            none
        );
        assert_eq!(
            new_among(&[(&["def f(a):", "    return a * 2"], &[]), (&[], &["def g(a):", "  return a * 2"])]),
            none
        );
        assert_eq!(
            new_among(&[(&["if old(a) and b: # why"], &["if (", "    longer_name(a)", "    and b", "):"])]),
            none
        );
    }

    #[test]
    fn another_operator_number_or_call_is() {
        assert_eq!(new_among(&[(&["return a + b"], &["return a - b"])]), ["return a - b"]);
        assert_eq!(new_among(&[(&["limit = 1"], &["limit = 2"])]), ["limit = 2"]);
        assert_eq!(new_among(&[(&["save(a)"], &["store(a)", "notify('é')"])]), ["notify('é')"]);
    }
}
