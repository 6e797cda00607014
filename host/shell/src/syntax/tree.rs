//! What a script is read into.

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
