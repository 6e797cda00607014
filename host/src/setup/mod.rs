//! What `init` and `uninstall` share.

pub(crate) mod applying;
pub(crate) mod starter;
