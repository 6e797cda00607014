//! What a program was given.

use crate::adapter::Adapter;

/// The values that turn a switch off, as in `--dry-run=false`.
const OFF: &[&str] = &["false", "False", "FALSE", "0", "none"];

/// One option, named with its dashes: `-f` or `--force`.
pub struct Flag<A: Adapter> {
    pub name: String,
    pub value: Option<A::Word>,
}

impl<A: Adapter> Flag<A> {
    /// Whether it is one of these options.
    pub fn is(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str())
    }
}

/// A program's arguments, taken apart.
pub struct Options<'a, A: Adapter> {
    pub flags: Vec<Flag<A>>,
    /// Includes the words after `--`.
    pub operands: Vec<&'a A::Word>,
    /// How many operands come before `--`, if there is one.
    pub separator: Option<usize>,
    /// The words that were not searched for options: those after `--`, or from where the reading stopped.
    pub rest: &'a [A::Word],
}

impl<A: Adapter> Default for Options<'_, A> {
    fn default() -> Self {
        Self::unread(&[])
    }
}

impl<'a, A: Adapter> Options<'a, A> {
    /// For reading one operand at a time with [`Self::next_operand`], where the grammar depends on the
    /// subcommand.
    pub fn unread(words: &'a [A::Word]) -> Self {
        Self { flags: Vec::new(), operands: Vec::new(), separator: None, rest: words }
    }

    /// Whether any of these options is given: `has(&["-f", "--force"])`.
    pub fn has(&self, names: &[&str]) -> bool {
        self.flags.iter().any(|flag| flag.is(names))
    }

    /// Like `has`, but the last word wins: `--no-NAME` and `--NAME=false` turn the option off.
    pub fn enabled(&self, names: &[&str]) -> bool {
        let state = |flag: &Flag<A>| {
            if flag.is(names) {
                let is_off = flag.value.as_ref().is_some_and(|value| OFF.contains(&A::text(value)));
                return Some(!is_off);
            }
            let negated = flag.name.strip_prefix("--no-")?;
            names.iter().any(|name| name.strip_prefix("--") == Some(negated)).then_some(false)
        };
        self.flags.iter().rev().find_map(state).unwrap_or(false)
    }

    /// Every value given to these options, in order.
    pub fn values(&self, names: &[&str]) -> Vec<&A::Word> {
        self.flags.iter().filter(|flag| flag.is(names)).filter_map(|flag| flag.value.as_ref()).collect()
    }

    /// The text of every value given to these options, in order.
    pub fn texts(&self, names: &[&str]) -> Vec<String> {
        self.values(names).into_iter().map(|value| A::text(value).to_owned()).collect()
    }

    /// The last value given to these options.
    pub fn value(&self, names: &[&str]) -> Option<&A::Word> {
        self.values(names).pop()
    }

    /// The text of an operand, which is empty if there are not that many.
    pub fn operand(&self, index: usize) -> &'a str {
        self.operands.get(index).copied().map_or("", A::text)
    }
}
