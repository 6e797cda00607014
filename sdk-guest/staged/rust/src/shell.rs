//! What a shell line would really run.

pub use crate::bindings::tenter::plugin::shell::{Analysis, Assignment, Redirect, SimpleCommand, Word};
pub use crate::host::shell::{analyse, analyse_script, current};

/// The commands of this `shell` call. [`current`] also says whether the list may be incomplete.
pub fn commands() -> Vec<SimpleCommand> {
    current().commands
}

impl Word {
    /// A word that is fully known.
    pub fn literal(text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            prefix: text.clone(),
            text,
            known: true,
            glob: false,
            matches: Vec::new(),
            sources: Vec::new(),
        }
    }
}

impl SimpleCommand {
    /// A command of literal words, the program first.
    pub fn literal<S: Into<String>>(words: impl IntoIterator<Item = S>) -> Self {
        let words: Vec<Word> = words.into_iter().map(Word::literal).collect();
        let program = words.first().and_then(|word| word.text.rsplit('/').next()).unwrap_or_default();
        Self {
            program: program.to_owned(),
            words,
            wrappers: Vec::new(),
            assignments: Vec::new(),
            redirects: Vec::new(),
            input: None,
            piped_from: Vec::new(),
            pipeline: 0,
            folder: None,
            remote: None,
            unknown_script: None,
        }
    }

    /// The words after the program.
    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// Whether any argument is exactly `text`.
    pub fn has_argument(&self, text: &str) -> bool {
        self.arguments().iter().any(|word| word.text == text)
    }

    /// The value that the line gives a variable for this command.
    pub fn variable(&self, name: &str) -> Option<&Word> {
        self.assignments.iter().rev().find(|assignment| assignment.name == name).map(|found| &found.value)
    }
}
