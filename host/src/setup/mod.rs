//! What `init` and `uninstall` share.

pub(crate) mod applying;
pub(crate) mod proposals;
pub(crate) mod starter;
