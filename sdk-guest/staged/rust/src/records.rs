//! tenter's own records, under the `records` grant. The WIT gives their JSON shapes.

use serde::de::DeserializeOwned;

use crate::{Result, host};

/// What `tenter status --json` prints.
pub fn status<T: DeserializeOwned>() -> Result<T> {
    Ok(serde_json::from_str(&host::records::status()?)?)
}

/// The latest gate runs, oldest first.
pub fn gate_history<T: DeserializeOwned>() -> Result<Vec<T>> {
    Ok(serde_json::from_str(&host::records::gate_history()?)?)
}

/// What the guards would say to a shell line.
pub fn evaluate<T: DeserializeOwned>(line: &str) -> Result<T> {
    Ok(serde_json::from_str(&host::records::evaluate(line)?)?)
}
