//! What the table says about one program.

use tenter_options::Names;

use crate::options::Grammar;

/// What the words after the options and the subject are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rest {
    Command,
    /// The command starts after one of these words, if that is there.
    After(&'static [&'static str]),
    /// Joined with spaces and given to a shell.
    Script,
    /// More options and operands. Only the `script_options` run anything.
    Nothing,
}

pub(crate) struct Wrapper {
    pub names: &'static [&'static str],
    /// The subcommands that lead to it, in order, with the spellings of each.
    pub subcommands: &'static [&'static [&'static str]],
    pub grammar: Grammar,
    /// One operand comes before the command, such as the host of `ssh` or the duration of `timeout`.
    pub has_subject: bool,
    pub options_after_subject: bool,
    /// The subject is the host or container in which the command runs.
    pub remote: bool,
    /// With no command it starts a shell, which reads standard input.
    pub starts_shell: bool,
    /// It does something besides running the command, so it is reported too.
    pub reported: bool,
    pub rest: Rest,
    /// Options whose value is a script.
    pub script_options: Names,
    /// Options whose value is the working folder.
    pub folder_options: Names,
    /// Options whose value is a `NAME=value` for the command's environment.
    pub environment_options: Names,
    /// Options with which it runs nothing.
    pub idle_options: Names,
}

/// A program that does nothing but run the command, so that it appears only among the command's wrappers.
pub(super) const TRANSPARENT: Wrapper = Wrapper {
    names: &[],
    subcommands: &[],
    grammar: Grammar::FLAGS_ONLY,
    has_subject: false,
    options_after_subject: false,
    remote: false,
    starts_shell: false,
    reported: false,
    rest: Rest::Command,
    script_options: &[],
    folder_options: &[],
    environment_options: &[],
    idle_options: &[],
};

/// A program that is also reported as a command of its own.
pub(super) const RUNNER: Wrapper = Wrapper { reported: true, ..TRANSPARENT };
