//! Text of which parts may be unknown.
//!
//! An unknown part is a hole: one private-use character that indexes `Analyser::holes`. It therefore
//! survives being joined, split, stored in a variable and parsed again as a nested script.

use std::rc::Rc;

pub(crate) const FIRST_HOLE: u32 = 0xF_0000;

/// An unknown part of a value.
#[derive(Default)]
pub(crate) struct Hole {
    /// How it was written, such as `$NAME`.
    pub text: String,
    pub sources: Vec<u32>,
    /// What is in the file, for `<(...)`.
    pub content: Option<String>,
    /// The program that it is the path of, for `$(which ...)`.
    pub program: Option<String>,
    /// The paths that it stands for in turn, for the variable of a loop over very many.
    pub choices: Rc<[String]>,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Value {
    pub text: String,
    pub glob: bool,
    pub matches: Rc<[String]>,
    pub sources: Vec<u32>,
}

pub(crate) fn is_hole(character: char) -> bool {
    u32::from(character) >> 16 == FIRST_HOLE >> 16
}

/// The text before the first hole.
pub(crate) fn known_start(text: &str) -> &str {
    if text.is_ascii() { text } else { text.split(is_hole).next().unwrap_or_default() }
}

pub(crate) fn is_known(text: &str) -> bool {
    known_start(text).len() == text.len()
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Value {
    pub(crate) fn known(&self) -> Option<&str> {
        is_known(&self.text).then_some(self.text.as_str())
    }

    /// Other text from the same commands.
    pub(crate) fn with_text(&self, text: &str) -> Self {
        Self { sources: self.sources.clone(), ..Self::from(text) }
    }

    pub(crate) fn join(values: &[Self], separator: &str) -> Self {
        let texts: Vec<&str> = values.iter().map(|value| value.text.as_str()).collect();
        let mut sources: Vec<u32> = values.iter().flat_map(|value| value.sources.iter().copied()).collect();
        sources.sort_unstable();
        sources.dedup();
        Self { sources, ..Self::from(texts.join(separator)) }
    }

    /// The one word that a redirection expects. A single word keeps its glob.
    pub(crate) fn join_fields(mut values: Vec<Self>) -> Self {
        if values.len() == 1 { values.pop().unwrap_or_default() } else { Self::join(&values, " ") }
    }

    /// Shell text that expands to this value.
    pub(crate) fn quoted(&self) -> String {
        if self.glob { self.text.clone() } else { format!("'{}'", self.text.replace('\'', r"'\''")) }
    }

    /// Roughly the cost of a copy.
    pub(crate) fn weight(&self) -> usize {
        64 + self.text.len() + 4 * self.sources.len()
    }
}
