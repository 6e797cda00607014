//! The project as it was before the changes and as it is now, for telling an old failure from a new one.

pub use crate::bindings::tenter::plugin::snapshots::{Moment, Outcome};
pub use crate::host::snapshots::{fingerprint, has_start, name_at_start, read_at_start, run};

/// What a file held at the start, as text. Bytes that are not UTF-8 are replaced.
pub fn text_at_start(path: &str) -> crate::Result<Option<String>> {
    Ok(read_at_start(path)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}
