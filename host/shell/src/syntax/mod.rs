//! From text to a tree.
//!
//! tree-sitter-bash nests commands reliably, but misreads valid words, redirections and heredocs, often
//! without reporting an error. So `commands` and `words` read those, and tree-sitter parses an `outline`
//! of the script in which each simple command is one plain token.

mod commands;
mod outline;
mod words;

use std::cell::OnceCell;
use std::rc::Rc;

/// A word as it was written.
pub(crate) type Written = Vec<Part>;

#[derive(Clone)]
pub(crate) enum Part {
    /// Subject to braces, `~` and globs.
    Bare(String),
    Quoted(String),
    Expansion(Rc<Expansion>),
}

pub(crate) struct Expansion {
    pub kind: Kind,
    pub quoted: bool,
    pub source: String,
}

pub(crate) enum Kind {
    Parameter(Parameter),
    /// `$(...)` or backticks.
    Output(Node),
    /// `<(...)`
    FileFrom(Node),
    /// `>(...)`
    FileInto(Node),
    /// Arithmetic and other forms whose value is not worked out. Their substitutions still run.
    Opaque(Written),
    /// The brackets of `name=(...)`.
    Array(Vec<Written>),
}

#[derive(Default)]
pub(crate) struct Parameter {
    pub name: String,
    pub index: Option<String>,
    pub operator: &'static str,
    pub operand: Written,
}

pub(crate) enum Target {
    Read(Written),
    Write(Written),
    Append(Written),
    /// `>&` and `<&`, which take a descriptor or a file.
    Duplicate(Written),
    HereString(Written),
    /// Filled in when the reader reaches the end of the line.
    Heredoc(Rc<OnceCell<Written>>),
}

pub(crate) struct Redirection {
    pub descriptor: u32,
    pub target: Target,
}

pub(crate) enum Node {
    Simple(Vec<Written>, Vec<Redirection>),
    /// Words that are expanded but not run, as in `[[ ]]` and the patterns of `case`.
    Words(Vec<Written>),
    Sequence(Vec<Node>),
    /// Commands joined by `&&` and `||`. The flag is set on one that follows `||`.
    Chain(Vec<(bool, Node)>),
    Pipeline(Vec<Node>),
    Subshell(Box<Node>),
    /// Any of these may run, or none.
    Branches(Vec<Node>),
    Loop(Box<Node>),
    For(String, Vec<Written>, Box<Node>),
    Function(String, Rc<Node>),
    Redirected(Box<Node>, Vec<Redirection>),
}

const MAX_DEPTH: usize = 48;
const MAX_TOKENS: usize = 200_000;

struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    tokens: usize,
    heredocs: Vec<commands::Heredoc>,
    problem: Option<String>,
}

/// The tree of whatever could be read, the first reason why that may not be everything, and the
/// number of tokens.
pub(crate) fn parse(text: &str) -> (Node, Option<String>, usize) {
    let mut reader = Reader { text, at: 0, depth: 0, tokens: 0, heredocs: Vec::new(), problem: None };
    (reader.script(false), reader.problem, reader.tokens)
}

/// The length of the variable name that `text` starts with.
pub(crate) fn name_length(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

/// The word's text, if it has no quotes or expansions.
pub(crate) fn bare(word: &[Part]) -> Option<&str> {
    match word {
        [Part::Bare(text)] => Some(text),
        _ => None,
    }
}

/// The variable that a word such as `a=1`, `a+=1` or `a[0]=1` sets.
pub(crate) fn assigned_name(word: &[Part]) -> Option<&str> {
    let Part::Bare(text) = word.first()? else { return None };
    let (name, rest) = text.split_at(name_length(text));
    let closes =
        |part: &Part| matches!(part, Part::Bare(text) if text.contains("]=") || text.contains("]+="));
    let assigns =
        rest.starts_with('=') || rest.starts_with("+=") || (rest.starts_with('[') && word.iter().any(closes));
    (assigns && !name.is_empty()).then_some(name)
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.eat(token))
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let taken = self.rest().get(..length).unwrap_or_default();
        self.at += length;
        taken
    }

    fn character(&mut self) -> &'a str {
        self.advance(self.rest().chars().next().map_or(0, char::len_utf8))
    }

    fn expect(&mut self, token: &str) {
        if !self.eat(token) {
            self.complain(&format!("syntax error: a closing {token} is missing"));
        }
    }

    fn complain(&mut self, problem: &str) {
        self.problem.get_or_insert_with(|| problem.to_owned());
    }

    /// Counts one step, and skips the rest of the text once a limit is passed.
    fn within_limits(&mut self) -> bool {
        self.tokens += 1;
        let within = self.tokens <= MAX_TOKENS && self.depth <= MAX_DEPTH;
        if !within {
            self.complain("the line is too long or too deeply nested to read");
            self.at = self.text.len();
        }
        within
    }

    /// Reads other text, such as what is between backticks, under the same limits.
    fn read_other<T>(&mut self, text: &str, read: impl FnOnce(&mut Reader<'_>) -> T) -> T {
        let (depth, tokens, problem) = (self.depth + 1, self.tokens, self.problem.take());
        let mut reader = Reader { text, at: 0, depth, tokens, heredocs: Vec::new(), problem };
        let result = read(&mut reader);
        (self.tokens, self.problem) = (reader.tokens, reader.problem);
        result
    }
}
