//! Reads simple commands, redirections and heredocs, and writes the outline around them.

use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

use super::outline::Outline;
use super::reader::{Heredoc, Reader, ends_word};
use super::tree::{Expansion, Kind, Node, Parameter, Part, Redirection, Target, Written, bare, name_length};
use super::words::Mode;

const REDIRECTIONS: &[&str] = &["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];

impl<'a> Reader<'a> {
    /// Reads to the end of the text or, if `bracketed`, past the `)` that ends a substitution.
    pub(super) fn script(&mut self, bracketed: bool) -> Node {
        let mut outer_heredocs = mem::take(&mut self.heredocs);
        let mut outline = Outline::default();
        let (mut open, mut awaits_pattern) = (0_usize, false);
        self.depth += 1;
        while self.within_limits() {
            self.skip_blanks();
            if self.peek().is_none() {
                break;
            } else if self.eat("\n") {
                self.heredoc_bodies(bracketed);
                outline.end_command();
            } else if mem::take(&mut awaits_pattern) && self.keyword() != "esac" {
                outline.item(Node::Words(self.patterns()));
                outline.operator(")");
            } else if self.eat_any(&[";;&", ";;", ";&"]).is_some() {
                outline.end_command();
                outline.operator(";;");
                awaits_pattern = true;
            } else if !self.rest().starts_with("&>")
                && let Some(operator) = self.eat_any(&["&&", "||", "|&", "|", "&", ";"])
            {
                outline.operator(if operator == "|&" { "|" } else { operator });
            } else if self.peek() == Some(b')') {
                if open == 0 && bracketed {
                    break;
                }
                self.at += 1;
                open = open.saturating_sub(1);
                outline.close(")", self.redirections());
            } else if self.at_arithmetic() {
                let words = Node::Words(vec![self.arithmetic()]);
                outline.item(Node::Redirected(Box::new(words), self.redirections()));
            } else if self.eat("(") {
                open += 1;
                outline.open("(");
            } else {
                awaits_pattern = self.command(&mut outline);
            }
        }
        self.depth -= 1;
        if bracketed {
            self.expect(")");
        }
        outer_heredocs.append(&mut self.heredocs);
        self.heredocs = outer_heredocs;
        let (node, problem) = outline.parse();
        if let Some(problem) = problem {
            self.complain(problem);
        }
        node
    }

    pub(super) fn skip_blanks(&mut self) {
        while self.eat_any(&[" ", "\t", "\\\n"]).is_some() {}
        if self.peek() == Some(b'#') {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
    }

    /// The next word, if it is short enough to be a keyword.
    fn keyword(&self) -> &'a str {
        let length = self.rest().bytes().take(10).take_while(|byte| !ends_word(*byte)).count();
        self.rest().get(..length).unwrap_or_default()
    }

    /// Skips blanks and line breaks, then `in` if it is there.
    fn eat_in(&mut self) -> bool {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
        self.keyword() == "in" && self.eat("in")
    }

    fn word(&mut self) -> Written {
        self.skip_blanks();
        if !self.at_word() {
            self.complain("syntax error: a word is missing");
        }
        self.parts(Mode::Word)
    }

    /// Reads a keyword or a simple command. True if the patterns of a `case` come next.
    fn command(&mut self, outline: &mut Outline) -> bool {
        let (start, keyword) = (self.at, self.keyword());
        self.at += keyword.len();
        match keyword {
            "!" => {}
            "if" | "while" | "until" | "{" => outline.open(keyword),
            "then" | "elif" | "else" | "do" => {
                outline.end_command();
                outline.operator(keyword);
            }
            "fi" | "done" | "esac" | "}" => outline.close(keyword, self.redirections()),
            "for" | "select" => self.for_header(outline),
            "case" => {
                outline.open("case");
                outline.item(Node::Words(vec![self.word()]));
                if !self.eat_in() {
                    self.complain("syntax error: a case has no `in`");
                }
                outline.operator("in");
                return true;
            }
            "function" => {
                let name = self.word();
                self.function_brackets();
                outline.function(bare(&name).unwrap_or_default());
            }
            "[[" => {
                let words = Node::Words(self.test());
                outline.item(Node::Redirected(Box::new(words), self.redirections()));
            }
            "time" | "coproc" if self.compound_follows(keyword) => {}
            _ => {
                self.at = start;
                self.simple(outline);
            }
        }
        false
    }

    fn compound_follows(&mut self, keyword: &str) -> bool {
        const STARTS: &[&str] = &["{", "if", "while", "until", "for", "case", "[[", "!"];
        self.skip_blanks();
        if keyword == "time" {
            self.eat("-p ");
        } else if !STARTS.contains(&self.keyword()) {
            self.at += name_length(self.rest());
        }
        self.skip_blanks();
        self.peek() == Some(b'(') || STARTS.contains(&self.keyword())
    }

    fn function_brackets(&mut self) -> bool {
        let start = self.at;
        self.skip_blanks();
        let opened = self.eat("(");
        self.skip_blanks();
        let found = opened && self.eat(")");
        if !found {
            self.at = start;
        }
        found
    }

    fn arithmetic(&mut self) -> Written {
        let start = self.at;
        let kind = Kind::Opaque(self.brackets());
        let source = self.text.get(start..self.at).unwrap_or_default().to_owned();
        vec![Part::Expansion(Rc::new(Expansion { kind, quoted: true, source }))]
    }

    fn for_header(&mut self, outline: &mut Outline) {
        self.skip_blanks();
        if self.at_arithmetic() {
            outline.open("while");
            outline.item(Node::Words(vec![self.arithmetic()]));
            return;
        }
        let name = bare(&self.word()).unwrap_or_default().to_owned();
        let mut words = Vec::new();
        if self.eat_in() {
            self.skip_blanks();
            while self.at_word() {
                words.push(self.parts(Mode::Word));
                self.skip_blanks();
            }
        } else {
            let kind = Kind::Parameter(Parameter { name: "@".into(), ..Parameter::default() });
            words.push(vec![Part::Expansion(Rc::new(Expansion { kind, quoted: true, source: "$@".into() }))]);
        }
        outline.open("for");
        outline.item(Node::For(name, words, Box::new(Node::Sequence(Vec::new()))));
    }

    fn patterns(&mut self) -> Vec<Written> {
        self.eat("(");
        let mut words = Vec::new();
        loop {
            words.push(self.word());
            self.skip_blanks();
            if !self.eat("|") {
                self.expect(")");
                return words;
            }
        }
    }

    fn test(&mut self) -> Vec<Written> {
        let mut words = Vec::new();
        while self.peek().is_some() && self.keyword() != "]]" {
            if self.eat("\\\n") {
                continue;
            }
            if self.at_word() {
                words.push(self.parts(Mode::Word));
            } else {
                self.at += 1;
            }
        }
        self.expect("]]");
        words
    }

    fn simple(&mut self, outline: &mut Outline) {
        let (mut words, mut redirections) = (Vec::new(), Vec::new());
        loop {
            redirections.extend(self.redirections());
            if !self.at_word() {
                break;
            }
            words.push(self.parts(Mode::Word));
        }
        match words.as_slice() {
            [name] if self.function_brackets() => outline.function(bare(name).unwrap_or_default()),
            _ => outline.item(Node::Simple(words, redirections)),
        }
    }

    fn redirections(&mut self) -> Vec<Redirection> {
        let mut found = Vec::new();
        loop {
            self.skip_blanks();
            let start = self.at;
            let digits = self.rest().bytes().take_while(u8::is_ascii_digit).count();
            let number: Option<u32> = self.advance(digits).parse().ok();
            let is_word = self.at_process() || (digits > 0 && self.peek() == Some(b'&'));
            let Some(operator) = self.eat_any(REDIRECTIONS).filter(|_| !is_word) else {
                self.at = start;
                return found;
            };
            let word = self.word();
            let target = match operator {
                "<" => Target::Read(word),
                ">>" | "&>>" => Target::Append(word),
                "<&" | ">&" => Target::Duplicate(word),
                "<<<" => Target::HereString(word),
                "<<" | "<<-" => self.heredoc(&word, operator == "<<-"),
                _ => Target::Write(word),
            };
            let descriptor = number.unwrap_or(u32::from(!operator.starts_with('<')));
            found.push(Redirection { descriptor, target });
        }
    }

    fn heredoc(&mut self, word: &[Part], strips_tabs: bool) -> Target {
        let texts = word.iter().map(|part| match part {
            Part::Bare(text) | Part::Quoted(text) => text.as_str(),
            Part::Expansion(expansion) => expansion.source.as_str(),
        });
        let quoted = word.iter().any(|part| matches!(part, Part::Quoted(_)));
        let body = Rc::new(OnceCell::new());
        self.heredocs.push(Heredoc {
            delimiter: texts.collect(),
            quoted,
            strips_tabs,
            body: Rc::clone(&body),
        });
        Target::Heredoc(body)
    }

    fn heredoc_bodies(&mut self, bracketed: bool) {
        for heredoc in mem::take(&mut self.heredocs) {
            let text = self.heredoc_text(&heredoc, bracketed);
            let body = if heredoc.quoted {
                vec![Part::Quoted(text)]
            } else {
                self.read_other(&text, |reader| reader.parts(Mode::Heredoc))
            };
            heredoc.body.get_or_init(|| body);
        }
    }

    fn heredoc_text(&mut self, heredoc: &Heredoc, bracketed: bool) -> String {
        let (mut text, mut line_start) = (String::new(), 0);
        while self.peek().is_some() {
            while heredoc.strips_tabs && text.len() == line_start && self.eat("\t") {}
            // Bash accepts `EOF)` as the end of both the heredoc and its substitution.
            if bracketed
                && self.rest().strip_prefix(&heredoc.delimiter).is_some_and(|rest| rest.starts_with(')'))
            {
                self.at += heredoc.delimiter.len();
                break;
            }
            let line = self.advance(self.rest().find('\n').unwrap_or(self.rest().len()));
            self.eat("\n");
            text.push_str(line);
            if !heredoc.quoted && line.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1 {
                text.pop();
            } else if text.get(line_start..) == Some(heredoc.delimiter.as_str()) {
                text.truncate(line_start);
                break;
            } else {
                text.push('\n');
                line_start = text.len();
            }
        }
        text
    }
}
