//! Works out the simple commands that a shell line may run, without running any.
//!
//! `syntax` reads the line into a tree. `flow` walks it as a shell would, `expand` resolves words, and
//! `programs` follows the commands that run other commands. They share the state in `analyser`.
//!
//! This crate is internal to tenter, and has no stable API.

mod analyser;
mod analysis;
mod braces;
mod builtins;
mod escapes;
mod expand;
mod flow;
mod globs;
mod holes;
mod local_disk;
mod options;
mod parameters;
mod paths;
mod printing;
mod programs;
mod simple;
mod state;
mod surroundings;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

pub use analysis::{Analysis, Assignment, Redirect, SimpleCommand, Word};
pub use local_disk::LocalDisk;
pub use surroundings::{Disk, Surroundings};

use analyser::Analyser;
use state::Context;

/// The commands that `line` may run. What cannot be followed is named in [`Analysis::problems`].
pub fn analyse(line: &str, surroundings: &Surroundings) -> Analysis {
    let mut analyser = Analyser::new(line.len(), surroundings);
    let line = analyser.protect_private_use(line);
    analyser.subshell(|analyser| analyser.script(&line, &Context::default()));
    Analysis { commands: analyser.commands, problems: analyser.problems }
}
