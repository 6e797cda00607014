//! A script's keywords and operators, with `c0`, `c1`, ... for its commands, parsed by tree-sitter.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use tree_sitter::{Node as Syntax, Parser};

use super::reader::MAX_DEPTH;
use super::tree::{Node, Redirection};

const MISPLACED: &str = "syntax error: a keyword, bracket or operator is missing or out of place";

thread_local! {
    static PARSER: RefCell<Option<Parser>> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).is_ok().then_some(parser)
    });
}

#[derive(Default)]
pub(super) struct Outline {
    text: String,
    items: Vec<Option<Node>>,
    /// Whether the last token completes a command.
    after_command: bool,
    /// The name of the function whose body comes next.
    function: Option<String>,
    /// By where the body starts in `text`.
    functions: BTreeMap<usize, String>,
    /// By where their compound command ends in `text`.
    redirections: BTreeMap<usize, Vec<Redirection>>,
    problem: Option<&'static str>,
}

fn children(syntax: Syntax<'_>) -> Vec<Syntax<'_>> {
    let mut cursor = syntax.walk();
    syntax.children(&mut cursor).collect()
}

impl Outline {
    pub(super) fn operator(&mut self, token: &str) {
        self.text.push_str(token);
        self.text.push(' ');
        self.after_command = false;
    }

    pub(super) fn end_command(&mut self) {
        if self.after_command {
            self.operator(";");
        }
    }

    pub(super) fn item(&mut self, node: Node) {
        self.check_start();
        self.operator(&format!("c{}", self.items.len()));
        self.items.push(Some(match self.function.take() {
            Some(name) => Node::Function(name, Rc::new(node)),
            None => node,
        }));
        self.after_command = true;
    }

    pub(super) fn function(&mut self, name: &str) {
        self.function = Some(name.to_owned());
    }

    pub(super) fn open(&mut self, token: &str) {
        self.check_start();
        if let Some(name) = self.function.take() {
            self.functions.insert(self.text.len(), name);
        }
        self.operator(token);
    }

    pub(super) fn close(&mut self, token: &str, redirections: Vec<Redirection>) {
        self.end_command();
        if !redirections.is_empty() {
            self.redirections.insert(self.text.len() + token.len(), redirections);
        }
        self.operator(token);
        self.after_command = true;
    }

    fn check_start(&mut self) {
        if self.after_command {
            self.problem = Some(MISPLACED);
            self.operator(";");
        }
    }

    pub(super) fn parse(mut self) -> (Node, Option<&'static str>) {
        let mut nodes = Vec::new();
        // Most lines are one command, and need no parser.
        if !matches!(self.text.as_str(), "" | "c0 " | "c0 ; ") {
            self.end_command();
            match PARSER.with_borrow_mut(|parser| parser.as_mut()?.parse(&self.text, None)) {
                Some(tree) => {
                    if tree.root_node().has_error() {
                        self.problem = Some(MISPLACED);
                    }
                    nodes = self.statements(&children(tree.root_node()), 0);
                }
                None => self.problem = Some("the shell grammar could not be loaded"),
            }
        }
        // After an error, these are the commands that found no place in the tree.
        nodes.extend(self.items.into_iter().flatten());
        (Node::Sequence(nodes), self.problem)
    }

    fn statements(&mut self, syntaxes: &[Syntax<'_>], depth: usize) -> Vec<Node> {
        let mut nodes = Vec::new();
        for syntax in syntaxes {
            if syntax.is_named() {
                nodes.push(self.lower(*syntax, depth + 1));
            } else if syntax.kind() == "&"
                && let Some(job) = nodes.pop()
            {
                nodes.push(Node::Subshell(Box::new(job)));
            }
        }
        nodes
    }

    fn lower(&mut self, syntax: Syntax<'_>, depth: usize) -> Node {
        if depth > MAX_DEPTH {
            self.problem = Some("the line is too deeply nested to read");
            return Node::Sequence(Vec::new());
        }
        if syntax.kind() == "command" || syntax.child_count() == 0 {
            let token = self.text.get(syntax.byte_range()).unwrap_or_default();
            let number: Option<usize> = token.strip_prefix('c').and_then(|digits| digits.parse().ok());
            return number.and_then(|number| self.items.get_mut(number)?.take()).unwrap_or_else(|| {
                self.problem = Some(MISPLACED);
                Node::Sequence(Vec::new())
            });
        }
        let parts = children(syntax);
        let mut node = match syntax.kind() {
            "list" => return self.chain(syntax, depth),
            "pipeline" => return Node::Pipeline(self.stages(parts, depth)),
            "compound_statement" => Node::Sequence(self.statements(&parts, depth)),
            "subshell" => Node::Subshell(Box::new(Node::Sequence(self.statements(&parts, depth)))),
            "while_statement" => Node::Loop(Box::new(Node::Sequence(self.statements(&parts, depth)))),
            "for_statement" => {
                let mut nodes = self.statements(&parts, depth).into_iter();
                match (nodes.next(), Node::Sequence(nodes.collect())) {
                    (Some(Node::For(name, words, _)), body) => Node::For(name, words, Box::new(body)),
                    (first, body) => Node::Sequence(first.into_iter().chain([body]).collect()),
                }
            }
            "if_statement" | "case_statement" => self.choice(&parts, depth),
            _ => return Node::Sequence(self.statements(&parts, depth)),
        };
        if let Some(redirections) = self.redirections.remove(&syntax.end_byte()) {
            node = Node::Redirected(Box::new(node), redirections);
        }
        match self.functions.remove(&syntax.start_byte()) {
            Some(name) => Node::Function(name, Rc::new(node)),
            None => node,
        }
    }

    /// A list nests to the left, as deep as it is long, so it is walked without recursion.
    fn chain(&mut self, list: Syntax<'_>, depth: usize) -> Node {
        let (mut links, mut waiting, mut after_or) = (Vec::new(), vec![list], false);
        while let Some(syntax) = waiting.pop() {
            match syntax.kind() {
                "list" => waiting.extend(children(syntax).into_iter().rev()),
                _ if syntax.is_named() => {
                    links.push((mem::take(&mut after_or), self.lower(syntax, depth + 1)))
                }
                operator => after_or = operator == "||",
            }
        }
        Node::Chain(links)
    }

    fn stages(&mut self, mut waiting: Vec<Syntax<'_>>, depth: usize) -> Vec<Node> {
        let mut stages = Vec::new();
        waiting.reverse();
        while let Some(syntax) = waiting.pop() {
            if syntax.kind() == "pipeline" {
                waiting.extend(children(syntax).into_iter().rev());
            } else if syntax.is_named() {
                stages.push(self.lower(syntax, depth + 1));
            }
        }
        stages
    }

    fn choice(&mut self, parts: &[Syntax<'_>], depth: usize) -> Node {
        const STARTS: &[&str] = &["then", "elif_clause", "else_clause", "case_item"];
        let mut groups = parts.chunk_by(|_, next| !STARTS.contains(&next.kind()));
        let mut nodes = self.statements(groups.next().unwrap_or_default(), depth);
        let branches = groups.map(|group| Node::Sequence(self.statements(group, depth))).collect();
        nodes.push(Node::Branches(branches));
        Node::Sequence(nodes)
    }
}
