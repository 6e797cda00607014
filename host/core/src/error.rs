//! One error type: what went wrong, what caused it and, where there is one, what to do about it.

use std::any::Any;
use std::error::Error as StdError;
use std::fmt::{self, Display};
use std::sync::Arc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

type Source = dyn StdError + Send + Sync;

/// The parts stay apart until [`Error::message`] or `Display` renders them. Boxed, so that a `Result` stays small.
#[derive(Debug, Clone)]
pub struct Error(Box<Parts>);

#[derive(Debug, Clone, Default)]
struct Parts {
    /// From the widest subject to the fault itself.
    clauses: Vec<String>,
    source: Option<Arc<Source>>,
    /// The line of a file that is at fault.
    quote: Option<String>,
    hint: Option<String>,
    is_usage: bool,
}

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self(Box::new(Parts { clauses: vec![message.to_string()], ..Parts::default() }))
    }

    /// The command line was wrong, so the exit status is 2 and not 1.
    pub fn usage(message: impl Display) -> Self {
        let mut error = Self::new(message);
        error.0.is_usage = true;
        error
    }

    pub fn caused_by(source: impl Into<Box<Source>>) -> Self {
        Self(Box::new(Parts { source: Some(source.into().into()), ..Parts::default() }))
    }

    pub fn from_panic(panic: &(dyn Any + Send)) -> Self {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Self::new(format_args!("tenter itself crashed: {}", text.unwrap_or("no message")))
            .hint("This is a bug in tenter. Please report it, with the call that caused it.")
    }

    /// A sentence that says what to do, in place of any earlier one.
    #[must_use]
    pub fn hint(mut self, hint: impl Display) -> Self {
        self.0.hint = Some(hint.to_string());
        self
    }

    /// A hint for an error that has none.
    #[must_use]
    pub fn or_hint(self, hint: impl Display) -> Self {
        if self.0.hint.is_some() { self } else { self.hint(hint) }
    }

    /// Says what the error is about.
    #[must_use]
    pub fn about(mut self, subject: impl Display) -> Self {
        self.0.clauses.insert(0, subject.to_string());
        self
    }

    #[must_use]
    pub(crate) fn quoting(mut self, line: impl Display) -> Self {
        self.0.quote = Some(line.to_string());
        self
    }

    pub fn is_usage(&self) -> bool {
        self.0.is_usage
    }

    pub fn advice(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// All but the hint.
    pub fn message(&self) -> String {
        let mut clauses = self.0.clauses.clone();
        for cause in std::iter::successors(self.source(), |&cause| cause.source()) {
            let text = cause.to_string();
            // Many libraries repeat their source in their own text.
            if !clauses.last().is_some_and(|last| last.ends_with(&text)) {
                clauses.push(text);
            }
        }
        let quote = self.0.quote.as_ref().map(|line| format!("\n    {line}"));
        clauses.join(": ") + &quote.unwrap_or_default()
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message())?;
        self.advice().map_or(Ok(()), |hint| write!(out, "\n{hint}"))
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        self.0.source.as_deref().map(|source| source as &dyn StdError)
    }
}

/// Plugins get errors as text.
impl From<Error> for String {
    fn from(error: Error) -> Self {
        error.to_string()
    }
}

/// Turns another library's error into ours, after what was being attempted.
pub trait Context<T> {
    fn context(self, attempt: impl Display) -> Result<T>;
}

impl<T, E: Into<Box<Source>>> Context<T> for Result<T, E> {
    fn context(self, attempt: impl Display) -> Result<T> {
        self.map_err(|cause| Error::caused_by(cause).about(attempt))
    }
}

/// For work whose failure must change no answer. It shows under `TENTER_LOG=debug`.
pub trait BestEffort {
    fn or_trace(self, attempt: &str);
}

impl<T, E: Display> BestEffort for Result<T, E> {
    fn or_trace(self, attempt: &str) {
        if let Err(error) = self {
            tracing::debug!(error = ?error.to_string(), "could not {attempt}");
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[test]
    fn the_source_survives_and_is_told_once() {
        let failed: io::Result<()> = Err(io::Error::new(io::ErrorKind::StorageFull, "the disk is full"));
        let error = failed.context("cannot write x").unwrap_err().hint("Make room.").about("the log");
        assert_eq!(error.to_string(), "the log: cannot write x: the disk is full\nMake room.");
        let source = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
        assert_eq!(source.kind(), io::ErrorKind::StorageFull);
    }
}
