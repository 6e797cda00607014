//! A TOML file that a person wrote, whose errors name the file, the line and the key.

use std::fmt::Display;
use std::path::Path;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use crate::disk;
use crate::error::{Error, Result};
use crate::text::shorten;

#[derive(Debug, Clone, Default)]
pub struct TomlFile {
    /// What messages call it.
    pub name: String,
    pub text: String,
}

impl TomlFile {
    pub fn new(name: impl Display, text: &str) -> Self {
        Self { name: name.to_string(), text: text.trim_start_matches('\u{feff}').into() }
    }

    pub fn read(path: &Path) -> Result<Option<Self>> {
        Ok(disk::read_text(path)?.map(|text| Self::new(path.display(), &text)))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text)
            .map_err(|error| self.at_offset(error.span().map(|span| span.start), Error::new(error.message())))
    }

    /// Refuses a later `format` before its unknown keys can confuse.
    pub fn check_format(&self, newest: i64) -> Result<()> {
        match self.parse::<toml::Table>()?.get("format").and_then(toml::Value::as_integer) {
            Some(format) if format > newest => {
                let message =
                    format!("format {format} is newer than this tenter, which reads format {newest}");
                Err(self.error_at(&["format"], message).hint(crate::release::UPGRADE_HINT))
            }
            Some(..=0) => Err(self.error_at(&["format"], "the first format is 1")),
            _ => Ok(()),
        }
    }

    /// An error at the key with this path, or at as much of the path as the file has.
    pub fn error_at<S: AsRef<str>>(&self, keys: &[S], message: impl Display) -> Error {
        self.locate(keys, Error::new(message))
    }

    /// The same, for an error that the value there has led to.
    pub fn locate<S: AsRef<str>>(&self, keys: &[S], error: Error) -> Error {
        self.at_offset(self.find(keys).0, error)
    }

    /// How many keys of this path the file has.
    pub fn depth_of<S: AsRef<str>>(&self, keys: &[S]) -> usize {
        self.find(keys).1
    }

    fn find<S: AsRef<str>>(&self, keys: &[S]) -> (Option<usize>, usize) {
        let Ok(table) = DeTable::parse(&self.text) else { return (None, 0) };
        let root = DeValue::Table(table.into_inner());
        let (mut value, mut found) = (&root, (None, 0));
        for key in keys.iter().map(AsRef::as_ref) {
            let next = match value {
                DeValue::Table(table) => table
                    .iter()
                    .find(|(name, _)| name.get_ref() == key)
                    .map(|(name, item)| (name.span(), item)),
                DeValue::Array(items) => {
                    key.parse().ok().and_then(|index: usize| items.get(index)).map(|item| (item.span(), item))
                }
                _ => None,
            };
            let Some((span, item)) = next else { break };
            (value, found) = (item.get_ref(), (Some(span.start), found.1 + 1));
        }
        found
    }

    fn at_offset(&self, offset: Option<usize>, error: Error) -> Error {
        let Some(before) = offset.and_then(|offset| self.text.get(..offset)) else {
            return error.about(&self.name);
        };
        let index = before.matches('\n').count();
        let line = self.text.lines().nth(index).unwrap_or_default().trim();
        error.about(format_args!("{}:{}", self.name, index + 1)).quoting(shorten(line, 120))
    }
}
