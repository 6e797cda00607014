//! From text to a tree.
//!
//! tree-sitter-bash nests commands reliably, but misreads valid words, redirections and heredocs, often
//! without reporting an error. So `commands` and `words` read those, and tree-sitter parses an `outline`
//! of the script in which each simple command is one plain token.

mod commands;
mod outline;
mod reader;
mod tree;
mod words;

use reader::Reader;
pub(crate) use tree::{
    Expansion, Kind, Node, Parameter, Part, Redirection, Target, Written, assigned_name, bare, name_length,
};

/// The tree of whatever could be read, the first reason why that may not be everything, and the
/// number of tokens.
pub(crate) fn parse(text: &str) -> (Node, Option<String>, usize) {
    let mut reader = Reader { text, at: 0, depth: 0, tokens: 0, heredocs: Vec::new(), problem: None };
    (reader.script(false), reader.problem, reader.tokens)
}
