//! What a shell remembers, what a command inherits, and what flows between commands.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::syntax::Node;
use crate::value::Value;

pub(crate) const BLANKS: &str = " \t\n";

/// The state of one shell. A branch or a subshell works on a copy.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    /// A variable that is not here is unknown, and one with no values is unset. `@` holds the positional
    /// parameters.
    pub variables: BTreeMap<Rc<str>, Rc<[Value]>>,
    pub exported: BTreeSet<String>,
    pub functions: BTreeMap<String, Rc<Node>>,
    pub aliases: BTreeMap<String, Rc<str>>,
    pub folder: Option<String>,
    /// What `popd` returns to.
    pub folder_stack: Vec<Option<String>>,
}

impl Scope {
    pub(crate) fn new(folder: Option<String>, home: &str) -> Self {
        let mut scope = Self::default();
        scope.set("HOME", vec![home.into()]);
        scope.set("IFS", vec![BLANKS.into()]);
        scope.enter(folder);
        scope
    }

    pub(crate) fn set(&mut self, name: &str, values: Vec<Value>) {
        self.variables.insert(name.into(), values.into());
    }

    pub(crate) fn forget(&mut self, name: &str) {
        self.variables.remove(name);
    }

    pub(crate) fn restore(&mut self, name: &str, earlier: &Self) {
        match earlier.variables.get(name) {
            Some(values) => self.variables.insert(name.into(), Rc::clone(values)),
            None => self.variables.remove(name),
        };
    }

    pub(crate) fn value(&self, name: &str) -> Option<&Value> {
        self.variables.get(name)?.first()
    }

    pub(crate) fn known(&self, name: &str) -> Option<&str> {
        self.value(name)?.known()
    }

    pub(crate) fn enter(&mut self, folder: Option<String>) {
        for (name, value) in [("OLDPWD", self.folder.take()), ("PWD", folder.clone())] {
            match value {
                Some(value) => self.set(name, vec![value.into()]),
                None => self.forget(name),
            }
        }
        self.folder = folder;
    }

    /// Keeps what holds whichever of the two states the shell is in.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.variables.retain(|name, values| {
            other.variables.get(name).is_some_and(|others| Rc::ptr_eq(values, others) || *values == *others)
        });
        self.exported.extend(other.exported.iter().cloned());
        for (name, body) in &other.functions {
            self.functions.entry(name.clone()).or_insert_with(|| Rc::clone(body));
        }
        for (name, text) in &other.aliases {
            self.aliases.entry(name.clone()).or_insert_with(|| Rc::clone(text));
        }
        if self.folder != other.folder {
            self.folder = None;
        }
        if self.folder_stack != other.folder_stack {
            self.folder_stack.clear();
        }
    }

    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        self.folder == other.folder && self.variables == other.variables
    }

    /// Roughly the cost of a copy.
    pub(crate) fn weight(&self) -> usize {
        let named = self.exported.len() + self.functions.len() + self.aliases.len();
        8 * (self.variables.len() + named + self.folder_stack.len())
            + self.folder.as_ref().map_or(0, String::len)
    }
}

/// What a command writes to its output. The default is text that cannot be known.
#[derive(Clone, Default)]
pub(crate) struct Stream {
    pub text: Option<Rc<str>>,
    pub from: Vec<u32>,
}

impl Stream {
    pub(crate) fn silent() -> Self {
        Self { text: Some("".into()), from: Vec::new() }
    }

    pub(crate) fn is_silent(&self) -> bool {
        self.text.as_deref() == Some("")
    }
}

/// What a command gets from the pipelines, groups and wrappers around it.
#[derive(Clone, Default)]
pub(crate) struct Context {
    pub wrappers: Vec<Rc<[String]>>,
    pub assignments: Vec<(String, Rc<Value>)>,
    pub redirects: Vec<(&'static str, Rc<Value>)>,
    pub input: Stream,
    /// The commands whose output was substituted into a heredoc or a here-string.
    pub input_sources: Vec<u32>,
    /// The file that `<` opened.
    pub input_file: Option<Rc<Value>>,
    pub pipeline: Option<u32>,
    pub remote: Option<String>,
    /// Only a condition leads here.
    pub is_guarded: bool,
}

impl Context {
    pub(crate) fn guarded(&self) -> Self {
        Self { is_guarded: true, ..self.clone() }
    }

    pub(crate) fn read_from(&mut self, input: Stream) {
        (self.input, self.input_file) = (input, None);
        self.input_sources.clear();
    }

    pub(crate) fn input_value(&self) -> Option<Value> {
        let text = self.input.text.as_deref().filter(|text| !text.is_empty())?;
        Some(Value { sources: self.input_sources.clone(), ..Value::from(text) })
    }
}

pub(crate) struct Deferred {
    pub code: Code,
    pub context: Context,
}

pub(crate) enum Code {
    Trap(Value),
    Function(Rc<Node>),
}
