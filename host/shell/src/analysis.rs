//! The result of an analysis. These mirror the records of the `shell` interface in `wit/plugin.wit`.

use serde::Serialize;

/// What a shell line may run.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Analysis {
    /// Every command that may run, also those in branches, functions, substitutions and nested shells.
    pub commands: Vec<SimpleCommand>,
    /// Why `commands` may be incomplete: a syntax error, or a limit on depth or work.
    pub problems: Vec<String>,
}

/// One run of one program or builtin.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SimpleCommand {
    /// The program's file name. Empty if it cannot be known, or if the command has only redirections.
    pub program: String,
    /// The program as written, then its arguments.
    pub words: Vec<Word>,
    /// What runs this command, outermost first, each with its own arguments: `["sudo", "-u", "x"]`.
    pub wrappers: Vec<Vec<String>>,
    /// Variables that the line sets or exports for this command.
    pub assignments: Vec<Assignment>,
    /// Files opened for it, including by the groups and loops around it.
    pub redirects: Vec<Redirect>,
    /// Text on its standard input, from a heredoc, a here-string, or `echo`, `printf` or `cat` of such.
    pub input: Option<Word>,
    /// The commands whose output goes straight to its standard input, as indexes.
    pub piped_from: Vec<u32>,
    /// The commands of one pipeline share this number.
    pub pipeline: u32,
    /// Its working folder, after any `cd`. None if that cannot be known.
    pub folder: Option<String>,
    /// The host or container that it runs in, if not this machine.
    pub remote: Option<String>,
    /// Set when this is a shell, `eval` or `source` whose script cannot be known.
    pub unknown_script: Option<Word>,
    /// Only a condition leads to it.
    #[serde(skip)]
    pub is_guarded: bool,
}

/// One argument, after quotes, escapes, braces, `~` and known variables are resolved.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Word {
    /// A part that cannot be known stays as it was written, such as `$NAME` or `$(date)`.
    pub text: String,
    /// False if any part cannot be known.
    pub known: bool,
    /// The start of `text` that is known: all of it when `known`.
    pub prefix: String,
    /// Whether it has an unquoted `*`, `?` or `[...]`. The pattern stays in `text`.
    pub glob: bool,
    /// The existing paths that a glob matches, or what the variable of a very long loop is in each turn.
    pub matches: Vec<String>,
    /// The commands whose output is in this word, as indexes into [`Analysis::commands`].
    pub sources: Vec<u32>,
}

/// A file that is opened for a command.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Redirect {
    /// `read`, `write` or `append`.
    pub mode: String,
    pub target: Word,
}

/// A variable in a command's environment.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Assignment {
    pub name: String,
    pub value: Word,
}
