//! Makes the holes that stand for unknown text, and turns values back into words.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use crate::analyser::{Analyser, MAX_WORK};
use crate::analysis::Word;
use crate::value::{FIRST_HOLE, Hole, Value, is_hole, is_known, known_start};

const MAX_HOLES: u32 = 0xFFFE;
/// For all the words of a line. No system starts a program with so many arguments.
const MAX_MATCHES: usize = 400_000;
/// Stands for any hole past the limit.
const SPARE_HOLE: char = '\u{FFFFF}';

impl Analyser<'_> {
    pub(crate) fn add_hole(&mut self, hole: Hole) -> char {
        self.spend(hole.text.len() + 4 * hole.sources.len());
        let number = u32::try_from(self.holes.len()).ok().filter(|number| *number < MAX_HOLES);
        let Some(character) = number.and_then(|number| char::from_u32(FIRST_HOLE + number)) else {
            self.complain("the line has too many unknown parts to follow");
            return SPARE_HOLE;
        };
        self.holes.push(hole);
        character
    }

    pub(crate) fn unknown(&mut self, written: &str, sources: &[u32]) -> Value {
        let hole = Hole { text: self.display(written), sources: sources.to_vec(), ..Hole::default() };
        self.add_hole(hole).to_string().into()
    }

    fn hole(&self, character: char) -> Option<&Hole> {
        self.holes.get(u32::from(character).checked_sub(FIRST_HOLE)? as usize)
    }

    /// The hole that is the whole of this value.
    pub(crate) fn sole_hole(&self, value: &Value) -> Option<&Hole> {
        let mut characters = value.text.chars();
        self.hole(characters.next().filter(|first| is_hole(*first) && characters.next().is_none())?)
    }

    /// Keeps the line's own private-use characters from being taken for other holes.
    pub(crate) fn protect_private_use<'a>(&mut self, line: &'a str) -> Cow<'a, str> {
        if is_known(line) {
            return Cow::Borrowed(line);
        }
        let mut protected = String::new();
        for character in line.chars() {
            protected.push(if is_hole(character) {
                self.add_hole(Hole { text: character.into(), ..Hole::default() })
            } else {
                character
            });
        }
        Cow::Owned(protected)
    }

    /// The text with each hole as it was written.
    pub(crate) fn display(&mut self, text: &str) -> String {
        let mut shown = String::new();
        if is_known(text) {
            shown.push_str(text);
        } else {
            for character in text.chars() {
                match self.hole(character).filter(|_| self.work + shown.len() <= MAX_WORK) {
                    Some(hole) => shown.push_str(&hole.text),
                    None => shown.push(character),
                }
            }
        }
        self.spend(shown.len());
        shown
    }

    /// The commands whose output is in the value.
    pub(crate) fn sources(&self, value: &Value) -> Vec<u32> {
        let mut sources = BTreeSet::from_iter(value.sources.iter().copied());
        if !is_known(&value.text) {
            let holes = value.text.chars().filter_map(|character| self.hole(character));
            sources.extend(holes.flat_map(|hole| hole.sources.iter().copied()).take(1 << 16));
        }
        sources.into_iter().filter(|index| (*index as usize) < self.commands.len()).collect()
    }

    /// An unknown value that is each of these paths in turn.
    pub(crate) fn each_of(
        &mut self,
        folder: &str,
        written: &str,
        paths: &[String],
        sources: &[u32],
    ) -> Value {
        let choices = paths.iter().map(|path| path.strip_prefix(folder).unwrap_or(path).to_owned()).collect();
        let hole =
            Hole { text: self.display(written), sources: sources.to_vec(), choices, ..Hole::default() };
        format!("{folder}{}", self.add_hole(hole)).into()
    }

    /// The paths that a glob matches, or that a word takes in the turns of a loop.
    fn matched_paths(&mut self, value: &Value) -> Vec<String> {
        let (start, rest) = value.text.split_at(known_start(&value.text).len());
        let mut rest = rest.chars();
        let turns = rest.next().and_then(|first| self.hole(first)).filter(|_| is_known(rest.as_str()));
        let (paths, start, end) = match turns {
            Some(hole) => (Rc::clone(&hole.choices), start, rest.as_str()),
            None => (Rc::clone(&value.matches), "", ""),
        };
        self.listed_matches += paths.len();
        if self.listed_matches > MAX_MATCHES && !paths.is_empty() {
            self.complain("its globs match too many files to follow");
            return Vec::new();
        }
        paths.iter().map(|path| [start, path, end].concat()).collect()
    }

    pub(crate) fn word(&mut self, value: &Value) -> Word {
        let prefix = known_start(&value.text);
        self.spend(value.weight());
        Word {
            text: self.display(&value.text),
            known: prefix.len() == value.text.len(),
            prefix: prefix.to_owned(),
            glob: value.glob,
            matches: self.matched_paths(value),
            sources: self.sources(value),
        }
    }
}
