//! A WebAssembly plugin host for the hooks of coding agents.
//!
//! The product is the `tenter` command and the WIT interface; this library offers only its entry point.
//! docs/architecture.md maps the modules.

mod activation;
mod agents;
mod audit;
mod authoring;
mod builtins;
mod capabilities;
mod changes;
mod children;
mod cli;
mod config;
mod digest;
mod disk;
mod dispatch;
mod error;
mod event;
mod facts;
mod folders;
mod grants;
mod handles;
mod limits;
mod lines;
mod locks;
mod machine;
mod manifest;
mod network;
mod patterns;
mod policy;
mod project;
mod project_files;
mod runtime;
mod session;
mod sharing;
mod shell;
mod status;
mod text;
mod toml_file;
mod wit;
mod workspace;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const INSTALL_COMMAND: &str = "cargo install --locked --path host";
const UPGRADE_HINT: &str =
    "Upgrade tenter: run `cargo install --locked --path host` in an up-to-date clone of its repository.";

/// Runs the command line of this process, and exits with its status.
pub fn main() -> ! {
    machine::survive_file_size_limit();
    exit(cli::run().into())
}

/// Ends the process and everything that plugins left behind. Guests that are still running end with it.
fn exit(code: i32) -> ! {
    children::leftovers::clean_up();
    std::process::exit(code)
}
