//! Reads one word: its quotes, escapes and expansions.

use std::rc::Rc;

use super::reader::{Reader, ends_word};
use super::tree::{Expansion, Kind, Parameter, Part, Written, name_length};
use crate::escapes::unescape;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Word,
    DoubleQuotes,
    Heredoc,
    /// Up to the `}` of `${name...}`.
    Operand,
    QuotedOperand,
    /// Up to an unmatched `)`.
    Brackets,
}

const OPERATORS: &[&str] =
    &[":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/", "^^", ",,"];

fn push_text(parts: &mut Written, text: &str, quoted: bool) {
    match (parts.last_mut(), quoted) {
        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => parts.push(Part::Quoted(text.to_owned())),
        (_, false) => parts.push(Part::Bare(text.to_owned())),
    }
}

impl Reader<'_> {
    pub(super) fn at_word(&self) -> bool {
        self.peek().is_some_and(|byte| !ends_word(byte)) || self.at_process()
    }

    pub(super) fn at_process(&self) -> bool {
        self.rest().starts_with("<(") || self.rest().starts_with(">(")
    }

    pub(super) fn parts(&mut self, mode: Mode) -> Written {
        let mut parts = Vec::new();
        self.depth += 1;
        self.read_parts(mode, &mut parts);
        self.depth -= 1;
        parts
    }

    fn read_parts(&mut self, mode: Mode, parts: &mut Written) {
        let quoted = !matches!(mode, Mode::Word | Mode::Operand);
        let is_special = |byte: u8| match mode {
            _ if matches!(byte, b'\\' | b'$' | b'`') => true,
            Mode::Word => ends_word(byte) || matches!(byte, b'"' | b'\''),
            Mode::DoubleQuotes => byte == b'"',
            Mode::Heredoc => false,
            Mode::Operand => matches!(byte, b'"' | b'\'' | b'}'),
            Mode::QuotedOperand => matches!(byte, b'"' | b'}'),
            Mode::Brackets => matches!(byte, b'(' | b')'),
        };
        let mut open = 0_usize;
        if !self.within_limits() {
            return;
        }
        while let Some(byte) = self.peek() {
            let start = self.at;
            let kind = match byte {
                _ if !is_special(byte) => {
                    let length = self.rest().bytes().take_while(|byte| !is_special(*byte)).count();
                    push_text(parts, self.advance(length), quoted);
                    None
                }
                b'\\' => {
                    self.escape(mode, parts);
                    None
                }
                b'"' if mode == Mode::DoubleQuotes => break,
                b'"' | b'\'' => {
                    self.quotation(parts);
                    None
                }
                b'$' => self.dollar(quoted, parts),
                b'`' => Some(self.backticks(mode == Mode::DoubleQuotes)),
                b'(' | b')' if mode == Mode::Brackets && (byte == b'(' || open > 0) => {
                    open = if byte == b'(' { open + 1 } else { open - 1 };
                    push_text(parts, self.character(), true);
                    None
                }
                b'<' | b'>' if self.at_process() => {
                    self.at += 2;
                    let script = self.script(true);
                    Some(if byte == b'<' { Kind::FileFrom(script) } else { Kind::FileInto(script) })
                }
                b'(' => match parts.last() {
                    Some(Part::Bare(text)) if text.ends_with('=') => Some(self.array()),
                    Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']) => {
                        Some(Kind::Opaque(self.brackets()))
                    }
                    _ => break,
                },
                _ => break,
            };
            if let Some(kind) = kind {
                let source = self.text.get(start..self.at).unwrap_or_default().to_owned();
                parts.push(Part::Expansion(Rc::new(Expansion { kind, quoted, source })));
                self.within_limits();
            }
        }
    }

    fn escape(&mut self, mode: Mode, parts: &mut Written) {
        self.at += 1;
        let next = self.character();
        let removed = match next {
            "\n" => return,
            "" => false,
            "$" | "`" | "\\" => true,
            "\"" => mode != Mode::Heredoc,
            "}" if mode == Mode::QuotedOperand => true,
            _ => matches!(mode, Mode::Word | Mode::Operand),
        };
        if !removed {
            push_text(parts, "\\", true);
        }
        push_text(parts, next, true);
    }

    fn quotation(&mut self, parts: &mut Written) {
        if self.character() == "'" {
            let length = self.rest().find('\'').unwrap_or(self.rest().len());
            push_text(parts, self.advance(length), true);
            self.expect("'");
        } else {
            let inner = self.parts(Mode::DoubleQuotes);
            if inner.is_empty() {
                push_text(parts, "", true);
            }
            parts.extend(inner);
            self.expect("\"");
        }
    }

    /// The length of the text before the first `end` that has no backslash before it.
    fn length_before(&self, end: u8) -> usize {
        let mut escaped = false;
        let is_end = |byte: u8| {
            let found = !escaped && byte == end;
            escaped = !escaped && byte == b'\\';
            found
        };
        self.rest().bytes().position(is_end).unwrap_or(self.rest().len())
    }

    fn backticks(&mut self, in_quotes: bool) -> Kind {
        self.at += 1;
        let mut characters = self.advance(self.length_before(b'`')).chars().peekable();
        let mut script = String::new();
        while let Some(character) = characters.next() {
            let escaped = characters.next_if(|next| {
                character == '\\' && (matches!(next, '$' | '`' | '\\') || (in_quotes && *next == '"'))
            });
            script.push(escaped.unwrap_or(character));
        }
        self.expect("`");
        Kind::Output(self.read_other(&script, |reader| reader.script(false)))
    }

    fn dollar(&mut self, quoted: bool, parts: &mut Written) -> Option<Kind> {
        self.at += 1;
        if self.at_arithmetic() {
            return Some(Kind::Opaque(self.brackets()));
        }
        if self.eat("(") {
            return Some(Kind::Output(self.script(true)));
        }
        if self.eat("{") {
            return Some(self.braced(quoted));
        }
        if !quoted && self.eat("'") {
            push_text(parts, &unescape(self.advance(self.length_before(b'\'')), false), true);
            self.expect("'");
            return None;
        }
        let length = self.parameter_length();
        if length > 0 {
            return Some(Kind::Parameter(Parameter {
                name: self.advance(length).into(),
                ..Parameter::default()
            }));
        }
        if quoted || self.peek() != Some(b'"') {
            push_text(parts, "$", quoted);
        }
        None
    }

    fn parameter_length(&self) -> usize {
        match self.peek() {
            Some(b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => 1,
            _ => name_length(self.rest()),
        }
    }

    fn braced(&mut self, quoted: bool) -> Kind {
        let digits = self.rest().bytes().take_while(u8::is_ascii_digit).count();
        let name = self.advance(self.parameter_length().max(digits)).to_owned();
        let is_plain = |byte: &u8| byte.is_ascii_digit() || b"[@*".contains(byte);
        let length = self.rest().bytes().take_while(is_plain).count();
        let mut index = None;
        if self.peek() == Some(b'[') && self.rest().as_bytes().get(length) == Some(&b']') {
            index = Some(self.advance(length + 1).trim_matches(['[', ']']).to_owned());
        }
        let operator = self.eat_any(OPERATORS).unwrap_or_default();
        // Quotes around the whole expansion do not quote a pattern inside it.
        let quoted = quoted && !operator.starts_with(['#', '%', '/']);
        let operand = self.parts(if quoted { Mode::QuotedOperand } else { Mode::Operand });
        self.expect("}");
        if name.is_empty() || (operator.is_empty() && !operand.is_empty()) {
            return Kind::Opaque(operand);
        }
        Kind::Parameter(Parameter { name, index, operator, operand })
    }

    /// `((` starts arithmetic unless its brackets close apart, as in `((a); (b))`.
    pub(super) fn at_arithmetic(&self) -> bool {
        let Some(inner) = self.rest().strip_prefix("((") else { return false };
        let mut open = 0;
        for (at, byte) in inner.bytes().enumerate().take(2048) {
            match byte {
                b'(' if open > 32 => return false,
                b'(' => open += 1,
                b')' if open == 0 => return inner.as_bytes().get(at + 1) == Some(&b')'),
                b')' => open -= 1,
                _ => {}
            }
        }
        false
    }

    pub(super) fn brackets(&mut self) -> Written {
        self.at += 1;
        let parts = self.parts(Mode::Brackets);
        self.expect(")");
        parts
    }

    fn array(&mut self) -> Kind {
        self.at += 1;
        let mut words = Vec::new();
        loop {
            self.skip_blanks();
            if self.at_word() {
                words.push(self.parts(Mode::Word));
            } else if !self.eat("\n") {
                break;
            }
        }
        self.expect(")");
        Kind::Array(words)
    }
}
