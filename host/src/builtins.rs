//! The plugins that come with the binary. `scripts/build-plugins` makes them from `plugins/`.

use crate::digest::Digest;

pub(crate) struct BuiltIn {
    pub name: &'static str,
    pub bytes: &'static [u8],
    pub digest: Digest,
}

pub(crate) static ALL: &[BuiltIn] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

pub(crate) fn find(name: &str) -> Option<&'static BuiltIn> {
    ALL.iter().find(|built_in| built_in.name == name)
}
