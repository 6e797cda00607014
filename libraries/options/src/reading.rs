//! Reads words from left to right, telling options from operands.

use crate::adapter::Adapter;
use crate::grammar::Grammar;
use crate::options::{Flag, Options};

impl<A: Adapter> Grammar<A> {
    /// Takes a program's arguments apart.
    pub fn parse<'a>(&self, words: &'a [A::Word]) -> Options<'a, A> {
        let mut options = Options::<A>::unread(words);
        options.read_flags(self);
        while !self.stops_at_operand && options.separator.is_none() && options.take_operand().is_some() {
            options.read_flags(self);
        }
        options.operands.extend(options.rest);
        options
    }
}

impl<'a, A: Adapter> Options<'a, A> {
    /// Reads the options up to the next operand, and that operand.
    pub fn next_operand(&mut self, grammar: &Grammar<A>) -> Option<&'a A::Word> {
        self.read_flags(grammar);
        self.take_operand()
    }

    /// The text of the next operand, which is empty if there is none.
    pub fn next_subcommand(&mut self, grammar: &Grammar<A>) -> &'a str {
        self.next_operand(grammar).map_or("", A::text)
    }

    /// Reads all that is left, and gives the operands in it.
    pub fn remaining_operands(&mut self, grammar: &Grammar<A>) -> Vec<&'a A::Word> {
        std::iter::from_fn(|| self.next_operand(grammar)).collect()
    }

    fn take_word(&mut self) -> Option<&'a A::Word> {
        let (word, rest) = self.rest.split_first()?;
        self.rest = rest;
        Some(word)
    }

    fn take_operand(&mut self) -> Option<&'a A::Word> {
        let operand = self.take_word()?;
        self.operands.push(operand);
        Some(operand)
    }

    fn take_value_if(&mut self, takes_value: bool) -> Option<A::Word> {
        if takes_value { self.take_word().cloned() } else { None }
    }

    fn add_flag(&mut self, name: String, value: Option<A::Word>) {
        self.flags.push(Flag { name, value: value.or_else(A::missing_value) });
    }

    /// Stops before an operand, or after `--`.
    fn read_flags(&mut self, grammar: &Grammar<A>) {
        while self.separator.is_none() {
            let Some((word, rest)) = self.rest.split_first() else { return };
            let text = A::text(word);
            if !is_option(text, grammar) {
                return;
            }
            self.rest = rest;
            match text {
                "--" => self.separator = Some(self.operands.len()),
                "-" => self.add_flag(text.to_owned(), None),
                _ if text.starts_with("--") => self.read_named(word, grammar),
                _ if grammar.single_dash_names => self.read_single_dash_name(word, grammar),
                _ => self.read_cluster(word, grammar),
            }
        }
    }

    /// `--name`, `--name=value` or `--name value`.
    fn read_named(&mut self, word: &A::Word, grammar: &Grammar<A>) {
        let text = A::text(word);
        let typed = before_equals(text);
        let name = grammar.complete(typed);
        let value = if typed.len() < text.len() {
            Some(A::tail(word, typed.len() + 1))
        } else {
            self.take_value_if(grammar.takes_value(name))
        };
        let name = if grammar.ignores_extra_dashes { without_extra_dashes(name) } else { name };
        self.add_flag(name.to_owned(), value);
    }

    /// `-tags x`, `-rFILE` or `-UrFILE`.
    fn read_single_dash_name(&mut self, word: &A::Word, grammar: &Grammar<A>) {
        let text = A::text(word);
        let name = before_equals(text);
        let with_value = name.bytes().enumerate().skip(1).find(|(_, byte)| grammar.letter_takes_value(*byte));
        match with_value {
            Some((at, letter)) if !grammar.takes_value(name) => {
                let is_attached = at + 1 < text.len();
                let value = if is_attached { Some(A::tail(word, at + 1)) } else { self.take_word().cloned() };
                self.add_flag(short_name('-', letter), value);
            }
            _ => self.read_named(word, grammar),
        }
    }

    /// `-abc`, in which the first letter that takes a value takes the rest of the word.
    fn read_cluster(&mut self, word: &A::Word, grammar: &Grammar<A>) {
        let text = A::text(word);
        let sign = if text.starts_with('+') { '+' } else { '-' };
        let mut seen = [false; 128];
        for (at, letter) in text.bytes().enumerate().take(A::known_length(word)).skip(1) {
            // Only ASCII letters are options, and each counts once, so a huge word makes few flags.
            match seen.get_mut(usize::from(letter)) {
                Some(seen) if !*seen => *seen = true,
                _ => continue,
            }
            let is_lone_dash = grammar.ignores_extra_dashes && sign == '-' && letter == b'-';
            let name = if is_lone_dash { "-".to_owned() } else { short_name(sign, letter) };
            let takes_value = grammar.letter_takes_value(letter);
            if at + 1 < text.len() && (takes_value || grammar.letter_takes_attached_value(letter)) {
                self.add_flag(name, Some(A::tail(word, at + 1)));
                return;
            }
            let value = self.take_value_if(takes_value);
            self.add_flag(name, value);
        }
    }
}

fn is_option<A: Adapter>(text: &str, grammar: &Grammar<A>) -> bool {
    match text.as_bytes() {
        [b'-'] => grammar.lone_dash_option,
        [b'-', ..] => true,
        [b'+', _, ..] => grammar.plus_options,
        _ => false,
    }
}

fn before_equals(text: &str) -> &str {
    text.split_once('=').map_or(text, |(name, _)| name)
}

fn short_name(sign: char, letter: u8) -> String {
    String::from_iter([sign, char::from(letter)])
}

fn without_extra_dashes(name: &str) -> &str {
    match name.as_bytes() {
        [b'-', b'-', b'-'] | [b'-', b'-', b'+', _] => &name[2..],
        [b'-', b'-', _] => &name[1..],
        _ => name,
    }
}
