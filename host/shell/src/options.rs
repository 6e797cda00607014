//! The option parser, over words that may have unknown parts.

use crate::value::Value;

pub(crate) type Grammar = tenter_options::Grammar<Values>;
pub(crate) type Options<'a> = tenter_options::Options<'a, Values>;

#[derive(Clone, Copy)]
pub(crate) struct Values;

impl tenter_options::Adapter for Values {
    type Word = Value;

    fn text(word: &Value) -> &str {
        &word.text
    }

    fn tail(word: &Value, start: usize) -> Value {
        word.with_text(word.text.get(start..).unwrap_or_default())
    }
}

/// The options before the first operand. All the operands are in `rest`.
pub(crate) fn leading_options(arguments: &[Value], grammar: Grammar) -> Options<'_> {
    all_options(arguments, grammar.stopping_at_operand())
}

/// The options before, between and after the operands.
pub(crate) fn all_options(arguments: &[Value], grammar: Grammar) -> Options<'_> {
    grammar.ignoring_extra_dashes().parse(arguments)
}
