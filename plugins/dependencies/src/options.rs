//! The option parser, as it reads the commands of package managers.

use tenter_options::Names;
use tenter_sdk::shell::Word;

pub type Grammar = tenter_options::Grammar<SdkWords>;
pub type Options<'a> = tenter_options::Options<'a, SdkWords>;

/// The grammar of a package manager in which these options take a value.
pub const fn grammar(with_values: Names) -> Grammar {
    Grammar::with_values(with_values).with_single_dash_names().with_value_suffix(":registry")
}

#[derive(Clone, Copy)]
pub struct SdkWords;

impl tenter_options::Adapter for SdkWords {
    type Word = Word;

    fn text(word: &Word) -> &str {
        &word.text
    }

    fn tail(word: &Word, start: usize) -> Word {
        Word { known: word.known, ..Word::literal(word.text.get(start..).unwrap_or_default()) }
    }

    /// So that `--no-index` counts among the indexes that a command names.
    fn missing_value() -> Option<Word> {
        Some(Word::literal(""))
    }
}
