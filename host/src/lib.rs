//! A WebAssembly plugin host for the hooks of coding agents.
//!
//! The product is the `tenter` command and the WIT interface; this library offers only its entry point. The
//! crates that it is built from are internal. docs/architecture.md maps them.

mod authoring;
mod catalog;
mod cli;
mod console;
mod installing;
mod setup;
mod trace;

/// Runs the command line of this process, and exits with its status.
pub fn main() -> ! {
    tenter_system::ulimits::survive_file_size_limit();
    tenter_system::cleanup::exit(cli::run().into())
}
