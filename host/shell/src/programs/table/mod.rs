//! The programs that run the command in their arguments, and how each finds it.
//!
//! A call reads `NAME [OPTIONS] [SUBCOMMAND [OPTIONS]]... [SUBJECT] REST...`. To add a program, add an entry to
//! the file of its family, with the fields in which it differs from `TRANSPARENT` or `RUNNER`.

mod entry;
mod remote;
mod system;
mod tools;

pub(super) use entry::{Rest, Wrapper};

pub(super) fn wrappers() -> impl Iterator<Item = &'static Wrapper> {
    system::WRAPPERS.iter().chain(tools::WRAPPERS).chain(remote::WRAPPERS)
}
