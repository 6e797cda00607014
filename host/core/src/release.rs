//! What this release of tenter is, and how to get another.

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const WIT_PACKAGE: &str = "tenter:plugin";
pub const WIT_VERSION: &str = "1.1.0";

pub const INSTALL_COMMAND: &str = "cargo install --locked --path host";
pub const UPGRADE_HINT: &str =
    "Upgrade tenter: run `cargo install --locked --path host` in an up-to-date clone of its repository.";
