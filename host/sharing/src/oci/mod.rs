//! Plugins and their signatures in OCI registries.

mod client;
pub mod layout;
mod login;
mod reference;

pub use client::Client;
pub use reference::{Reference, tag_of, version_of};
