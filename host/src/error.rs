//! One error type: what went wrong and, where there is one, what to do about it.

use std::fmt::{self, Display};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Error {
    pub message: String,
    /// A sentence that says what to do.
    pub hint: Option<String>,
    /// The command line was wrong, so the exit status is 2 and not 1.
    pub usage: bool,
}

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), hint: None, usage: false }
    }

    pub fn usage(message: impl Display) -> Self {
        Self { usage: true, ..Self::new(message) }
    }

    pub fn from_panic(panic: &(dyn std::any::Any + Send)) -> Self {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Self::new(format_args!("tenter itself crashed: {}", text.unwrap_or("no message")))
            .hint("This is a bug in tenter. Please report it, with the call that caused it.")
    }

    #[must_use]
    pub fn hint(self, hint: impl Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    /// Says what the error is about, and keeps the hint.
    #[must_use]
    pub fn about(self, subject: impl Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hint {
            Some(hint) => write!(out, "{}\n{hint}", self.message),
            None => out.write_str(&self.message),
        }
    }
}

impl From<Error> for String {
    fn from(error: Error) -> Self {
        error.to_string()
    }
}

/// Turns another library's error into ours, after what was being attempted.
pub(crate) trait Context<T> {
    fn context(self, attempt: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, attempt: impl Display) -> Result<T> {
        self.map_err(|cause| Error::new(format_args!("{attempt}: {cause:#}")))
    }
}
