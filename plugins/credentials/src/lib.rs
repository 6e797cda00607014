//! What counts as a secret. The host's audit log includes the same two files.

mod files;
mod text;

pub use files::{SecretFile, secret_file};
pub use text::{Found, find, redact};
