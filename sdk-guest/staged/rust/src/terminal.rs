//! Text for people.

pub use crate::host::terminal::{log, print, progress};
