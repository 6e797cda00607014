//! What the included files name in modules that would bring in wasmtime or TLS. None of it is a parser.

pub const UPGRADE_HINT: &str = "Upgrade tenter.";

pub mod config {
    pub type RuleVerdict = String;
}

pub mod grants {
    pub fn names_outside_file(entry: &str) -> bool {
        entry.starts_with(['/', '~', '$'])
    }
}

pub mod network {
    pub fn is_loopback(url: &url::Url) -> bool {
        url.host_str() == Some("localhost")
    }
}

pub mod wit {
    pub use tenter_sdk::shell;

    pub const PACKAGE: &str = "tenter:plugin";
    pub const VERSION: &str = "1.0.0";
}
