//! Reads a command's words from left to right, telling options from operands.

use tenter_sdk::shell::Word;

pub struct Arguments<'a> {
    rest: &'a [Word],
    /// An option that takes no value has an empty one.
    options: Vec<(String, Word)>,
    only_operands: bool,
}

impl<'a> Arguments<'a> {
    pub fn new(words: &'a [Word]) -> Self {
        Self { rest: words, options: Vec::new(), only_operands: false }
    }

    /// Reads up to the next operand. `valued` lists the options that take a value, separated by spaces.
    pub fn operand(&mut self, valued: &str) -> Option<&'a Word> {
        let takes_value = |name: &str| name.ends_with(":registry") || is_among(name, valued);
        while let Some(word) = self.next_word() {
            if self.only_operands || !word.text.starts_with('-') || word.text == "-" {
                return Some(word);
            }
            if word.text == "--" {
                self.only_operands = true;
                continue;
            }
            let (name, attached) = split_option(&word.text, takes_value);
            let value = match attached {
                Some(text) => Some(Word { known: word.known, ..Word::literal(text) }),
                None if takes_value(&name) => self.next_word().cloned(),
                None => None,
            };
            self.options.push((name, value.unwrap_or_else(|| Word::literal(""))));
        }
        None
    }

    /// The next operand's text, which is empty if there is none.
    pub fn subcommand(&mut self, valued: &str) -> &'a str {
        self.operand(valued).map_or("", |word| word.text.as_str())
    }

    /// Reads all that is left.
    pub fn operands(&mut self, valued: &str) -> Vec<&'a Word> {
        std::iter::from_fn(|| self.operand(valued)).collect()
    }

    /// The words that have not been read.
    pub fn rest(&self) -> &'a [Word] {
        self.rest
    }

    /// The options read so far.
    pub fn options(&self) -> &[(String, Word)] {
        &self.options
    }

    /// The values of any of these options, which are separated by spaces.
    pub fn values(&self, names: &str) -> Vec<&Word> {
        self.options.iter().filter(|(name, _)| is_among(name, names)).map(|(_, value)| value).collect()
    }

    pub fn texts(&self, names: &str) -> Vec<String> {
        self.values(names).into_iter().map(|word| word.text.clone()).collect()
    }

    pub fn has(&self, names: &str) -> bool {
        !self.values(names).is_empty()
    }

    fn next_word(&mut self) -> Option<&'a Word> {
        let (word, rest) = self.rest.split_first()?;
        self.rest = rest;
        Some(word)
    }
}

pub fn is_among(name: &str, names: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}

/// The name and any attached value, as in `--name=value`, `-rFILE` and `-UrFILE`.
fn split_option(text: &str, takes_value: impl Fn(&str) -> bool) -> (String, Option<&str>) {
    let (name, attached) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
    if !name.starts_with("--") && !takes_value(name) {
        for (index, letter) in name.char_indices().skip(1) {
            let short = format!("-{letter}");
            if takes_value(&short) {
                return (short, text.get(index + letter.len_utf8()..).filter(|value| !value.is_empty()));
            }
        }
    }
    (name.to_owned(), attached)
}
