//! Reading the keys that belong to capabilities, so that an error can still name its line.

use std::fmt::Display;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tenter_core::error::Error;
use tenter_core::patterns::one_or_many;
use tenter_core::toml_file::TomlFile;

/// What is wrong with a table or, if `keys` lead further, with a value in it.
#[derive(Debug)]
pub struct Mistake {
    keys: Vec<String>,
    message: String,
}

impl Mistake {
    pub fn new(message: impl Display) -> Self {
        Self { keys: Vec::new(), message: message.to_string() }
    }

    /// Says where the table is.
    #[must_use]
    pub fn under<'a>(mut self, keys: impl IntoIterator<Item = &'a str>) -> Self {
        self.keys.splice(..0, keys.into_iter().map(String::from));
        self
    }

    pub(crate) fn in_file(self, file: &TomlFile) -> Error {
        file.error_at(&self.keys, self.message)
    }

    /// Refuses a key that is not one of `known`. These tables also have `on`, which is read with them.
    pub(crate) fn unless_known<'a>(
        table: &Map<String, Value>,
        known: impl Iterator<Item = &'a str>,
    ) -> Result<(), Self> {
        let mut names = vec!["on"];
        for name in known {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let Some(unknown) = table.keys().find(|key| !names.contains(&key.as_str())) else { return Ok(()) };
        let message = format!("unknown field `{unknown}`, expected one of `{}`", names.join("`, `"));
        Err(Self::new(message).under([unknown.as_str()]))
    }
}

/// The value at `key`: a list, or one item.
pub(crate) fn read_list<T: DeserializeOwned>(
    table: &Map<String, Value>,
    key: &str,
) -> Result<Option<Vec<T>>, Mistake> {
    let Some(value) = table.get(key) else { return Ok(None) };
    one_or_many(value).map(Some).map_err(|error| {
        let culprit =
            value.as_array().and_then(|items| items.iter().position(|item| T::deserialize(item).is_err()));
        Mistake::new(error).under(culprit.map(|index| index.to_string()).as_deref()).under([key])
    })
}

pub(crate) fn read_switch(table: &Map<String, Value>, key: &str) -> Result<Option<bool>, Mistake> {
    table.get(key).map(bool::deserialize).transpose().map_err(|error| Mistake::new(error).under([key]))
}

/// For a type whose fields all have defaults, so that the key at fault is the one that fails alone.
pub fn read_table<T: DeserializeOwned>(table: &Map<String, Value>) -> Result<T, Mistake> {
    T::deserialize(table).map_err(|error| {
        let culprit = table.iter().find(|(key, value)| T::deserialize(json!({ *key: value })).is_err());
        Mistake::new(error).under(culprit.map(|(key, _)| key.as_str()))
    })
}
