//! One content of one file, and where it is kept.

use serde::{Deserialize, Serialize};
use tenter_core::digest::Digest;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Version {
    /// Git's name for the content, so that a commit changes no version. A stamp for a file too large to read.
    pub id: String,
    pub mode: Mode,
    pub source: Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    Plain,
    Executable,
    Link,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Source {
    /// In the repository whose folder this is, as `Git::within` takes it.
    Git(String),
    Saved(Digest),
    NotKept,
}

/// What the changes to one file are measured against.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Earlier {
    /// None if there was no such file.
    pub version: Option<Version>,
    /// Versions whose lines are not new either, such as the other side of a merge.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Version>,
    /// A merge or a switch changed it. It is listed only so that the start is a state that once existed.
    #[serde(default)]
    pub brought: bool,
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.mode == other.mode
    }
}

impl From<Option<Version>> for Earlier {
    fn from(version: Option<Version>) -> Self {
        Self { version, ..Self::default() }
    }
}

/// The id that git gives these bytes, in a repository whose commits have ids like `head`.
pub(crate) fn blob_id(bytes: &[u8], head: &str) -> String {
    fn hash<Hash: sha2::Digest>(bytes: &[u8]) -> String {
        hex::encode(
            Hash::new().chain_update(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize(),
        )
    }
    if head.len() == 64 { hash::<sha2::Sha256>(bytes) } else { hash::<sha1::Sha1>(bytes) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn ids_are_those_of_git() {
        assert_eq!(super::blob_id(b"hello\n", ""), "ce013625030ba8dba906f756967f9e9ca394464a");
    }
}
