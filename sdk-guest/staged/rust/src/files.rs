//! Files, under the `read` and `write` grants. A relative path starts at the project root.

pub use crate::host::files::{find, read, read_start, scratch, write};

/// The file's text, or `None` if there is no such file. Bytes that are not UTF-8 are replaced.
pub fn read_text(path: &str) -> crate::Result<Option<String>> {
    Ok(read(path)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}
