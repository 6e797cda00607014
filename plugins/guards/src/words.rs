//! Small helpers for the words of a command.

use tenter_sdk::shell::Word;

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
