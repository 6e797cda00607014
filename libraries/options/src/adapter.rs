//! What the parser needs to know about a word.

/// Describes a type of word. It is implemented on a marker type rather than on the word, so that a crate can
/// parse words whose type it does not own.
pub trait Adapter: Copy {
    type Word: Clone + 'static;

    fn text(word: &Self::Word) -> &str;

    /// The word from byte `start` on, such as the value in `--file=x`.
    fn tail(word: &Self::Word, start: usize) -> Self::Word;

    /// How many bytes at the start of the text are known. The letters after them are not short options: in
    /// `-r$FLAGS` they are the name of a variable.
    fn known_length(word: &Self::Word) -> usize {
        Self::text(word).len()
    }

    /// The value of an option that is given none.
    fn missing_value() -> Option<Self::Word> {
        None
    }
}
