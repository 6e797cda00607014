//! Options as `getopt` reads them.

use crate::shell::value::Value;

/// Lists of names are separated by spaces, and have no dashes.
#[derive(Clone, Copy)]
pub(in crate::shell) struct Grammar {
    /// Letters that take a value.
    pub short: &'static str,
    /// Letters that take a value only when it is attached.
    pub attached: &'static str,
    /// Long options that take a value.
    pub long: &'static str,
    /// `long` lists the options that take none instead, where that is the shorter list.
    pub inverted: bool,
    /// `+x` is an option too.
    pub plus: bool,
    /// A lone `-` is an option.
    pub dash: bool,
}

impl Grammar {
    pub const fn new(short: &'static str, long: &'static str) -> Self {
        Self { short, attached: "", long, inverted: false, plus: false, dash: false }
    }
}

#[derive(Default)]
pub(in crate::shell) struct Options {
    pub given: Vec<(String, Option<Value>)>,
    pub operands: Vec<Value>,
}

pub(super) fn listed(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

impl Options {
    /// The options end at the first operand.
    pub fn leading(arguments: &[Value], grammar: &Grammar) -> Self {
        Self::read(arguments, grammar, false)
    }

    pub fn anywhere(arguments: &[Value], grammar: &Grammar) -> Self {
        Self::read(arguments, grammar, true)
    }

    fn read(arguments: &[Value], grammar: &Grammar, permutes: bool) -> Self {
        let mut options = Self::default();
        let mut rest = arguments.iter();
        while let Some(argument) = rest.next() {
            let text = argument.text.as_str();
            if text == "--" {
                break;
            } else if text == "-" && grammar.dash {
                options.given.push(("-".into(), None));
            } else if let Some(long) = text.strip_prefix("--") {
                options.given.push(match long.split_once('=') {
                    Some((name, value)) => (name.into(), Some(argument.with_text(value))),
                    None if listed(grammar.long, long) != grammar.inverted => {
                        (long.into(), rest.next().cloned())
                    }
                    None => (long.into(), None),
                });
            } else if text.len() > 1 && (text.starts_with('-') || (grammar.plus && text.starts_with('+'))) {
                let mut letters = text.chars();
                let sign = if letters.next() == Some('+') { "+" } else { "" };
                let mut seen = std::collections::HashSet::new();
                while let Some(letter) = letters.next() {
                    if !seen.insert(letter) {
                        continue;
                    }
                    let (name, tail) = (format!("{sign}{letter}"), letters.as_str());
                    let takes_value = grammar.short.contains(letter);
                    if !tail.is_empty() && (takes_value || grammar.attached.contains(letter)) {
                        options.given.push((name, Some(argument.with_text(tail))));
                        break;
                    }
                    options.given.push((name, if takes_value { rest.next().cloned() } else { None }));
                }
            } else {
                options.operands.push(argument.clone());
                if !permutes {
                    break;
                }
            }
        }
        options.operands.extend(rest.cloned());
        options
    }

    /// Reads on into the operands.
    pub fn read_more(&mut self, grammar: &Grammar, permutes: bool) {
        let more = Self::read(&self.operands, grammar, permutes);
        self.given.extend(more.given);
        self.operands = more.operands;
    }

    pub fn take_operand(&mut self) -> Option<Value> {
        (!self.operands.is_empty()).then(|| self.operands.remove(0))
    }

    pub fn has(&self, names: &str) -> bool {
        self.given.iter().any(|(name, _)| listed(names, name))
    }

    pub fn values(&self, names: &str) -> Vec<&Value> {
        self.given
            .iter()
            .filter(|(name, _)| listed(names, name))
            .filter_map(|(_, value)| value.as_ref())
            .collect()
    }

    pub fn value(&self, names: &str) -> Option<&Value> {
        self.values(names).pop()
    }
}
