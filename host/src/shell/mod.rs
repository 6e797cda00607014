//! Works out the simple commands that a shell line may run, without running any.
//!
//! `syntax` reads the line into a tree. `flow` walks it as a shell would, `expand` resolves words, and
//! `programs` follows the commands that run other commands.

mod braces;
mod builtins;
mod expand;
mod flow;
mod parameters;
mod paths;
mod printing;
mod programs;
mod simple;
mod state;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use crate::wit::shell::{Analysis, SimpleCommand};
use state::{Context, Deferred, Scope, Stream};
use syntax::Node;
use value::{Hole, Value};

const MAX_DEPTH: usize = 96;
const MAX_COMMANDS: usize = 5_000;
/// Work is counted in bytes copied. A step that copies nothing costs `STEP`.
const MAX_WORK: usize = 128 << 20;
/// What any line may have, and what each of its bytes adds: a short line that blows up is stopped early.
const BASE_WORK: usize = 16 << 20;
const WORK_PER_BYTE: usize = 16;
const STEP: usize = 256;

pub(crate) struct Surroundings<'a> {
    pub folder: &'a Path,
    pub home: &'a Path,
    pub temp: &'a Path,
}

#[derive(Default)]
struct Analyser {
    commands: Vec<SimpleCommand>,
    problems: Vec<String>,
    holes: Vec<Hole>,
    scope: Scope,
    /// What the line has written so far, by host and path.
    files: HashMap<(Option<String>, String), String>,
    /// Traps and uncalled functions, which are walked when their shell ends.
    deferred: Vec<Deferred>,
    /// The `>(...)` that wait for the output of the current command.
    readers: Vec<Rc<syntax::Expansion>>,
    /// The functions that are being walked, each with the variables that it has made local.
    calls: Vec<(Rc<Node>, Vec<String>)>,
    /// How many `break`, `continue` and `return` were seen.
    jumps: usize,
    /// How many times the `for` loops around the current command repeat it.
    repeats: usize,
    pipelines: u32,
    depth: usize,
    work: usize,
    allowed_work: usize,
    /// What each glob matched, by its folder and pattern.
    globs: HashMap<(String, String), Rc<[String]>>,
    folder_entries: usize,
    /// How many paths the words of `commands` list as their matches.
    listed_matches: usize,
}

pub(crate) fn analyse(line: &str, surroundings: &Surroundings) -> Analysis {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let mut scope = Scope::new(Some(text(surroundings.folder)), &text(surroundings.home));
    scope.set("TMPDIR", vec![Value::from(text(surroundings.temp))]);
    let allowed_work = MAX_WORK.min(BASE_WORK + WORK_PER_BYTE * line.len());
    let mut analyser = Analyser { scope, allowed_work, repeats: 1, ..Analyser::default() };
    let line = analyser.protect(line);
    analyser.subshell(|analyser| analyser.script(&line, &Context::default()));
    Analysis { commands: analyser.commands, problems: analyser.problems }
}

impl Analyser {
    fn complain(&mut self, problem: &str) {
        if !self.problems.iter().any(|known| known == problem) {
            self.problems.push(problem.to_owned());
        }
    }

    /// False once the line has had all the work that it may have.
    fn spend(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_add(work);
        let within = self.work <= self.allowed_work && self.commands.len() < MAX_COMMANDS;
        if !within {
            self.complain("the line has too many commands or too much text to follow");
        }
        within
    }

    /// Every recursion passes through here.
    fn deeper<T: Default>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            self.complain("the line is too deeply nested to follow");
            return T::default();
        }
        if !self.spend(STEP + self.scope.weight()) {
            return T::default();
        }
        self.depth += 1;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    fn script(&mut self, text: &str, context: &Context) -> Stream {
        if !self.spend(text.len()) {
            return Stream::default();
        }
        let (node, problem, tokens) = syntax::parse(text);
        if let Some(problem) = problem {
            self.complain(&problem);
        }
        self.work = self.work.saturating_add(tokens * STEP);
        self.node(&node, context)
    }
}
