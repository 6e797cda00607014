//! Splits a program's arguments into options and operands, the way getopt does.
//!
//! Lists of names are strings with spaces between the names.

use tenter_sdk::shell::Word;

/// Which of a program's options take a value. Any other option is a plain flag.
#[derive(Clone, Copy)]
pub struct Grammar {
    short_values: &'static str,
    long_values: &'static str,
    short_optional: &'static str,
    long_flags: Option<&'static str>,
    ordered: bool,
}

/// One option, named with its dashes: `-f` or `--force`.
pub struct Flag {
    pub name: String,
    pub value: Option<Word>,
}

#[derive(Default)]
pub struct Options<'a> {
    pub flags: Vec<Flag>,
    /// Includes the words after `--`.
    pub operands: Vec<&'a Word>,
    /// How many operands come before `--`, if there is one.
    pub separator: Option<usize>,
    /// The words that were not parsed: those after `--`, or in an ordered grammar from the first operand on.
    pub rest: &'a [Word],
}

/// Whether `name` is one of the space-separated `names`.
pub fn listed(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|candidate| candidate == name)
}

/// The word from byte `start` on, such as the value in `--file=x` or `of=x`.
pub fn tail(word: &Word, start: usize) -> Word {
    Word {
        text: word.text.get(start..).unwrap_or_default().to_owned(),
        prefix: word.prefix.get(start..).unwrap_or_default().to_owned(),
        matches: Vec::new(),
        ..word.clone()
    }
}

impl Grammar {
    /// The letters and the long names, without dashes, that take a value: `new("mF", "message file")`.
    pub const fn new(short_values: &'static str, long_values: &'static str) -> Self {
        Self { short_values, long_values, short_optional: "", long_flags: None, ordered: false }
    }

    /// Letters that take a value only when it is attached, as in `sed -i.bak`.
    pub const fn optional(self, short_optional: &'static str) -> Self {
        Self { short_optional, ..self }
    }

    /// Accepts any unambiguous start of a long name. `long_flags` are the long names that take no value.
    pub const fn abbreviated(self, long_flags: &'static str) -> Self {
        Self { long_flags: Some(long_flags), ..self }
    }

    /// Stops at the first operand, for programs with subcommands or scripts.
    pub const fn ordered(self) -> Self {
        Self { ordered: true, ..self }
    }

    pub fn parse<'a>(&self, words: &'a [Word]) -> Options<'a> {
        let mut options = Options::default();
        let mut remaining = words.iter();
        loop {
            let from_here = remaining.as_slice();
            let Some(word) = remaining.next() else { return options };
            if word.text == "--" {
                options.separator = Some(options.operands.len());
                options.rest = remaining.as_slice();
                break;
            } else if let Some(long) = word.text.strip_prefix("--") {
                let written = long.split('=').next().unwrap_or(long);
                let name = self.complete(written);
                let value = if written.len() < long.len() {
                    Some(tail(word, written.len() + 3))
                } else if listed(self.long_values, name) {
                    remaining.next().cloned()
                } else {
                    None
                };
                options.flags.push(Flag { name: format!("--{name}"), value });
            } else if word.text.len() > 1 && word.text.starts_with('-') {
                self.cluster(word, &mut remaining, &mut options.flags);
            } else if self.ordered {
                options.rest = from_here;
                break;
            } else {
                options.operands.push(word);
            }
        }
        options.operands.extend(options.rest);
        options
    }

    fn cluster(&self, word: &Word, remaining: &mut std::slice::Iter<'_, Word>, flags: &mut Vec<Flag>) {
        for (index, letter) in word.text.char_indices().skip(1) {
            // The letters of a variable's name are not options.
            if !word.known && index >= word.prefix.len() {
                return;
            }
            let name = format!("-{letter}");
            let end = index + letter.len_utf8();
            let needs_value = self.short_values.contains(letter);
            if end < word.text.len() && (needs_value || self.short_optional.contains(letter)) {
                flags.push(Flag { name, value: Some(tail(word, end)) });
                return;
            }
            flags.push(Flag { name, value: if needs_value { remaining.next().cloned() } else { None } });
        }
    }

    fn complete<'a>(&self, written: &'a str) -> &'a str {
        let Some(long_flags) = self.long_flags else { return written };
        let names = long_flags.split_ascii_whitespace().chain(self.long_values.split_ascii_whitespace());
        let mut candidates = names.filter(|name| name.starts_with(written));
        match (candidates.next(), candidates.next()) {
            (Some(only), None) => only,
            _ => written,
        }
    }
}

impl<'a> Options<'a> {
    /// Whether any of these options is given: `has("-f --force")`.
    pub fn has(&self, names: &str) -> bool {
        self.flags.iter().any(|flag| listed(names, &flag.name))
    }

    /// Like `has`, but the last word wins: `--no-NAME` and `--NAME=false` turn the option off.
    pub fn enabled(&self, names: &str) -> bool {
        let state = |flag: &Flag| {
            if listed(names, &flag.name) {
                let value = flag.value.as_ref();
                return Some(!value.is_some_and(|value| listed("false False FALSE 0 none", &value.text)));
            }
            listed(names, &format!("--{}", flag.name.strip_prefix("--no-")?)).then_some(false)
        };
        self.flags.iter().rev().find_map(state).unwrap_or(false)
    }

    /// Every value given to these options, in order.
    pub fn values(&self, names: &str) -> Vec<&Word> {
        let named = self.flags.iter().filter(|flag| listed(names, &flag.name));
        named.filter_map(|flag| flag.value.as_ref()).collect()
    }

    /// The last value given to these options.
    pub fn value(&self, names: &str) -> Option<&Word> {
        self.values(names).pop()
    }

    /// The text of an operand, or nothing if there are not that many.
    pub fn operand(&self, index: usize) -> &'a str {
        self.operands.get(index).copied().map_or("", |word| word.text.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<Word> {
        line.split(' ').map(Word::literal).collect()
    }

    #[test]
    fn a_value_ends_a_cluster() {
        let words = words("-amn file -F -n --message=x -- -v");
        let options = Grammar::new("mF", "message").parse(&words);
        assert!(options.has("-a") && !options.has("-n -v"));
        let values: Vec<_> = options.values("-m --message").iter().map(|word| word.text.clone()).collect();
        assert_eq!(values, ["n", "x"]);
        assert_eq!((options.operand(0), options.operand(1), options.separator), ("file", "-v", Some(1)));
    }

    #[test]
    fn only_unambiguous_prefixes_are_completed() {
        let words = words("--ha --m");
        let options = Grammar::new("", "").abbreviated("hard merge mixed").parse(&words);
        assert!(options.has("--hard") && !options.has("--merge --mixed"));
    }

    #[test]
    fn the_last_word_on_a_switch_wins() {
        for (line, expected) in
            [("-n --no-dry-run", false), ("--dry-run=false", false), ("--no-dry-run -n", true)]
        {
            assert_eq!(Grammar::new("", "").parse(&words(line)).enabled("-n --dry-run"), expected, "{line}");
        }
    }

    #[test]
    fn an_ordered_grammar_leaves_the_subcommand_alone() {
        let words = words("-C dir push -f");
        let options = Grammar::new("C", "").ordered().parse(&words);
        assert_eq!((options.operand(0), options.rest.len(), options.has("-f")), ("push", 2, false));
    }
}
