//! A position in the text, and the limits on reading it.

use std::cell::OnceCell;
use std::rc::Rc;

use super::tree::Written;

pub(super) struct Heredoc {
    pub delimiter: String,
    pub quoted: bool,
    pub strips_tabs: bool,
    pub body: Rc<OnceCell<Written>>,
}

pub(super) const MAX_DEPTH: usize = 48;
pub(super) const MAX_TOKENS: usize = 200_000;

pub(super) struct Reader<'a> {
    pub text: &'a str,
    pub at: usize,
    pub depth: usize,
    pub tokens: usize,
    pub heredocs: Vec<Heredoc>,
    pub problem: Option<String>,
}

pub(super) fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Reader<'a> {
    pub(super) fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    pub(super) fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.eat(token))
    }

    pub(super) fn advance(&mut self, length: usize) -> &'a str {
        let taken = self.rest().get(..length).unwrap_or_default();
        self.at += length;
        taken
    }

    pub(super) fn character(&mut self) -> &'a str {
        self.advance(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    pub(super) fn expect(&mut self, token: &str) {
        if !self.eat(token) {
            self.complain(&format!("syntax error: a closing {token} is missing"));
        }
    }

    pub(super) fn complain(&mut self, problem: &str) {
        self.problem.get_or_insert_with(|| problem.to_owned());
    }

    /// Counts one step, and skips the rest of the text once a limit is passed.
    pub(super) fn within_limits(&mut self) -> bool {
        self.tokens += 1;
        let within = self.tokens <= MAX_TOKENS && self.depth <= MAX_DEPTH;
        if !within {
            self.complain("the line is too long or too deeply nested to read");
            self.at = self.text.len();
        }
        within
    }

    /// Reads other text, such as what is between backticks, under the same limits.
    pub(super) fn read_other<T>(&mut self, text: &str, read: impl FnOnce(&mut Reader<'_>) -> T) -> T {
        let (depth, tokens, problem) = (self.depth + 1, self.tokens, self.problem.take());
        let mut reader = Reader { text, at: 0, depth, tokens, heredocs: Vec::new(), problem };
        let result = read(&mut reader);
        (self.tokens, self.problem) = (reader.tokens, reader.problem);
        result
    }
}
