//! Finds what silences a linter or skips a test.

use super::source::{Language, Source};
use crate::words::listed;

pub struct Directive {
    pub skips_test: bool,
    pub name: String,
    /// The one finding that it silences. Empty if it silences all.
    pub code: String,
    pub line: usize,
    /// A skip has a condition, or a suppression names its rule and gives a reason.
    pub is_justified: bool,
}

/// A text without any of these has no suppression.
pub const SIGNS: &str = "nolint ignore nosec disable nosem noqa NOQA pragma @ts- allow( expect( skip pyre-";
/// These silence a whole file, or all that follows them.
const SWEEPING: &str = "eslint-disable oxlint-disable tslint:disable biome-ignore-all deno-lint-ignore-file lint:file-ignore \
    ruff:noqa flake8:noqa mypy:disable-error-code pylint:skip-file @ts-nocheck";
/// These can name no rule, and silence one thing on one line.
const POINTED: &str = "@ts-expect-error";

pub fn find(language: Language, path: &str, source: &Source<'_>) -> Vec<Directive> {
    let mut found = Vec::new();
    for (line, comment) in &source.comments {
        let first = found.len();
        // Python tools also read a directive that follows another comment on the line.
        for piece in comment.split(|letter: char| letter == '#' && language == Language::Python) {
            in_comment(language, piece, *line, &mut found);
        }
        let on_line = found.split_at_mut(first).1;
        let is_explained = gives_a_reason(comment, on_line);
        for directive in on_line {
            let names_a_rule =
                (!directive.code.is_empty() && directive.code != "all") || listed(POINTED, &directive.name);
            directive.is_justified = is_explained
                && names_a_rule
                && !listed(SWEEPING, &directive.name)
                && directive.name != "eslint";
        }
        if path.ends_with("_test.go") && comment.trim_end() == "//go:build ignore" {
            found.push(skip("//go:build ignore", *line));
        }
    }
    match language {
        Language::Rust => in_attributes(source, &mut found),
        Language::Terraform => {}
        _ => in_calls(language, path, &source.code, &mut found),
    }
    found
}

/// Whether the comment has words besides its directives.
fn gives_a_reason(comment: &str, directives: &[Directive]) -> bool {
    if directives.is_empty() {
        return false;
    }
    let mut rest = comment.to_ascii_lowercase().replace(": ", ":");
    for directive in directives {
        rest = rest.replacen(&directive.name, " ", 1).replacen(&directive.code, " ", 1);
    }
    let words: Vec<&str> =
        rest.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 1).collect();
    let is_filler =
        |word: &&str| listed("todo fixme fix later explanation reason ignore lint linter this it", word);
    words.len() >= 2 && !words.iter().all(is_filler)
}

/// Whether the skip that starts at `before`'s end, on the line at `index`, happens only under a condition.
fn is_conditional(lines: &[&str], index: usize, before: &str, name: &str, after: &str) -> bool {
    let always_holds = |condition: &str| {
        let condition = condition.trim_matches(|letter: char| " \t(){:".contains(letter));
        ["true", "1", "not false", "!false"].iter().any(|constant| condition.eq_ignore_ascii_case(constant))
    };
    let arguments = after.strip_prefix('(').map(|rest| {
        if rest.trim().is_empty() { lines.get(index + 1).copied().unwrap_or_default() } else { rest }
    });
    let first = arguments.and_then(|text| text.split([',', ')']).next()).unwrap_or_default().trim();
    let last = name.rsplit(['.', '@']).next().unwrap_or(name);
    if listed("skipif skipIf skipUnless", last) {
        return !always_holds(first) && !first.eq_ignore_ascii_case("false");
    } else if last == "importorskip" {
        return true;
    } else if listed("test.skip test.fixme", name) || (last == "xfail" && name.contains("mark")) {
        // These take a condition in place of a title or a reason.
        let is_named = ["reason", "strict", "raises", "run"].iter().any(|key| first.starts_with(key));
        if !first.is_empty() && !first.starts_with('"') && !is_named && !always_holds(first) {
            return true;
        }
    }
    let opens = |line: &str| {
        let line = line.trim_start_matches([' ', '\t', '}']);
        let condition = ["if ", "if(", "elif ", "else", "except", "catch", "case ", "default:"]
            .iter()
            .find_map(|word| line.strip_prefix(word));
        condition
            .is_some_and(|condition| !always_holds(condition.split([')', '{']).next().unwrap_or(condition)))
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let own = lines.get(index).map_or(0, |line| indent(line));
    let mut above = lines
        .iter()
        .take(index)
        .rev()
        .take(50)
        .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(')'));
    !name.starts_with('@')
        && !name.contains("only")
        && (opens(before)
            || before.contains("||")
            || before.contains("&&")
            || before.contains(" ? ")
            || above.find(|line| indent(line) < own).is_some_and(|line| opens(line)))
}

fn comment_directives(language: Language) -> &'static str {
    match language {
        Language::Go => "nolint,lint:ignore,lint:file-ignore,nosec,gosec:disable,revive:disable,nosemgrep",
        Language::Python => {
            "noqa,ruff:noqa,ruff:disable,flake8:noqa,type:ignore,pyright:ignore,pyright:basic,ty:ignore,\
             mypy:ignore-errors,mypy:disable-error-code,mypy:allow,pylint:disable,pylint:skip-file,nosec,\
             pyre-ignore,pyre-fixme,pyrefly:ignore,pytype:disable,pragma:no cover,pragma:no branch,nosemgrep"
        }
        Language::JavaScript => {
            "eslint-disable,oxlint-disable,tslint:disable,biome-ignore,deno-lint-ignore,@ts-ignore,@ts-nocheck,\
             @ts-expect-error,$flowfixme,istanbul ignore,c8 ignore,v8 ignore,nosemgrep"
        }
        Language::Rust => "nosemgrep",
        Language::Shell => "shellcheck disable",
        Language::Terraform => "tflint-ignore,tfsec:ignore,trivy:ignore,checkov:skip,nosemgrep",
    }
}

fn in_comment(language: Language, comment: &str, line: usize, found: &mut Vec<Directive>) {
    let body = comment.trim_start_matches(['/', '*', '#', ' ', '\t']).trim_end_matches(['*', '/', ' ']);
    if body.is_empty() {
        return;
    }
    let mut text = body.to_ascii_lowercase().replace(": ", ":");
    if language == Language::Shell
        && text.starts_with("shellcheck ")
        && let Some(at) = text.find(" disable=")
    {
        text.replace_range(..at, "shellcheck");
    }
    let turns_off = |rule: &str| [":off", ":\"off\"", ":'off'", ":0"].iter().any(|off| rule.contains(off));
    if language == Language::JavaScript && text.starts_with("eslint ") && turns_off(&text) {
        return push(found, "eslint", vec![&text["eslint ".len()..]], line);
    }
    let opens = |name: &&str| {
        text.strip_prefix(*name)
            .is_some_and(|rest| !rest.starts_with(|letter: char| letter.is_alphanumeric()))
    };
    let Some(known) = comment_directives(language).split(',').find(opens) else { return };
    // The name goes on in forms such as eslint-disable-next-line.
    let more =
        text[known.len()..].bytes().take_while(|byte| byte.is_ascii_lowercase() || *byte == b'-').count();
    let (name, rest) = text.split_at(known.len() + more);
    let lists_codes =
        listed("eslint-disable oxlint-disable biome-ignore deno-lint-ignore lint:ignore", known)
            || (listed("nosec gosec:disable", known)
                && rest.trim_start().chars().nth(1).is_some_and(|second| second.is_ascii_digit()))
            || rest.starts_with([':', '=', '[']) && !known.starts_with('@');
    push(found, name, if lists_codes { codes(rest) } else { Vec::new() }, line);
}

/// The comma-separated codes that start `text`, without the explanation after them.
fn codes(text: &str) -> Vec<&str> {
    let mut codes = Vec::new();
    for item in text.trim_start_matches([':', '=', '[', ' ']).split(',').map(str::trim) {
        let code = item.split([' ', ']', ':']).next().unwrap_or(item);
        if code.is_empty() || code.starts_with('-') {
            break;
        }
        codes.push(code);
        if code.len() < item.len() {
            break;
        }
    }
    codes
}

fn push(found: &mut Vec<Directive>, name: &str, mut codes: Vec<&str>, line: usize) {
    if codes.is_empty() {
        codes.push("");
    }
    let directive = |code: &str| Directive {
        skips_test: false,
        name: name.into(),
        code: code.into(),
        line,
        is_justified: false,
    };
    found.extend(codes.into_iter().map(directive));
}

fn skip(name: &str, line: usize) -> Directive {
    Directive { skips_test: true, name: name.into(), code: String::new(), line, is_justified: false }
}

fn in_attributes(source: &Source<'_>, found: &mut Vec<Directive>) {
    let mut line = 1;
    for (index, piece) in source.code.split('#').enumerate() {
        let first = found.len();
        let opening = if piece.starts_with('!') { "#![" } else { "#[" };
        if let Some(inner) = piece.strip_prefix(&opening[1..]).filter(|_| index > 0) {
            let attribute: String = inner.split(']').next().unwrap_or(inner).split_whitespace().collect();
            let is_conditional = attribute.starts_with("cfg_attr(");
            let after = |name: &str| {
                let conditional = || attribute.split_once(&format!(",{name}")).filter(|_| is_conditional);
                attribute.strip_prefix(name).or_else(|| conditional().map(|(_, rest)| rest))
            };
            if let Some(lints) = after("allow(").or_else(|| after("expect(")) {
                let lints = lints.split(')').next().unwrap_or(lints).split(',');
                let lints = lints.filter(|lint| !lint.is_empty() && !lint.starts_with("reason="));
                push(found, &format!("{opening}allow]"), lints.collect(), line);
            } else if after("coverage(off").is_some() {
                push(found, "#[coverage(off)]", Vec::new(), line);
            } else if after("ignore").is_some_and(|rest| rest.is_empty() || rest.starts_with(['=', ')', ',']))
            {
                found.push(skip("#[ignore]", line));
            }
            let is_remark = |(number, comment): &(usize, &str)| {
                (*number == line || (number + 1 == line && !comment.starts_with("///")))
                    && comment.split_whitespace().count() > 2
            };
            let is_explained = found.len() > first
                && (attribute.contains("reason=") || source.comments.iter().any(is_remark));
            for directive in found.iter_mut().skip(first) {
                let is_a_group = listed("warnings unused clippy::all clippy::pedantic", &directive.code);
                directive.is_justified = match directive.skips_test {
                    true => {
                        is_conditional
                            && !attribute.starts_with("cfg_attr(test,")
                            && !attribute.starts_with("cfg_attr(all(),")
                    }
                    false => is_explained && opening == "#[" && !directive.code.is_empty() && !is_a_group,
                };
            }
        }
        line += piece.bytes().filter(|byte| *byte == b'\n').count();
    }
}

fn in_calls(language: Language, path: &str, code: &str, found: &mut Vec<Directive>) {
    let is_test = path.contains("test") || path.contains("spec");
    let in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '.' | '$' | '@');
    let lines: Vec<&str> = code.lines().collect();
    for (line, &text) in (1..).zip(&lines) {
        let mut rest = text;
        while let Some(start) = rest.find(in_name) {
            let from_name = &rest[start..];
            let (name, after) =
                from_name.split_at(from_name.find(|letter| !in_name(letter)).unwrap_or(from_name.len()));
            rest = after;
            let skips = match language {
                Language::Go => go_skips(name, after, is_test),
                Language::Python => python_skips(name),
                Language::JavaScript => javascript_skips(name, after, text, is_test),
                _ => name == "skip" && path.ends_with(".bats"),
            };
            if skips {
                let before = text.split_at(text.len() - from_name.len()).0;
                found.push(Directive {
                    is_justified: is_conditional(&lines, line - 1, before, name, after),
                    ..skip(name, line)
                });
            } else if language == Language::Python
                && matches!(name, "@no_type_check" | "@typing.no_type_check")
            {
                push(found, "@no_type_check", Vec::new(), line);
            }
        }
    }
}

fn go_skips(name: &str, after: &str, is_test: bool) -> bool {
    after.starts_with('(')
        && match name.rsplit_once('.') {
            // An empty receiver is a call's result, as in `suite.T().Skip("why")`.
            Some(("", "Skip")) => is_test && (after.starts_with("(\"") || after.starts_with("()")),
            Some((receiver, "Skip")) => is_test && listed("t b f tb tt", receiver),
            Some((_, "Skipf" | "SkipNow")) => true,
            Some(_) => false,
            None => is_test && listed("XIt PIt FIt XDescribe PDescribe FDescribe XContext", name),
        }
}

fn python_skips(name: &str) -> bool {
    match name.trim_start_matches('@').rsplit_once('.') {
        Some(("pytest.mark" | "mark", last)) => listed("skip skipif xfail", last),
        Some(("pytest", last)) => listed("skip xfail importorskip", last),
        Some(("unittest", last)) => listed("skip skipIf skipUnless expectedFailure SkipTest", last),
        Some((_, last)) => last == "skipTest",
        None => matches!(
            name,
            "@skip"
                | "@skipIf"
                | "@skipUnless"
                | "@expectedFailure"
                | "collect_ignore"
                | "collect_ignore_glob"
        ),
    }
}

fn javascript_skips(name: &str, after: &str, line: &str, is_test: bool) -> bool {
    let takes_title = after.starts_with("(\"") || after.trim_end() == "(";
    let (root, members) = name.split_once('.').unwrap_or((name, ""));
    let is_called = after.starts_with(['(', '"']);
    match root {
        "it" | "test" | "describe" | "suite" | "context" | "specify" | "bench" => {
            let leaves_out =
                members.split('.').any(|member| listed("skip skipIf only fixme failing fails", member));
            leaves_out && is_called && (is_test || takes_title)
        }
        "xit" | "xtest" | "xdescribe" | "xcontext" | "xspecify" | "fdescribe" => is_called,
        "fit" => is_test && takes_title && members.is_empty(),
        "this" | "t" | "ctx" => is_test && members == "skip" && (takes_title || after.starts_with("()")),
        "skip" | "only" => {
            let opens_test =
                || ["test(", "it(", "describe("].iter().any(|call| line.trim_start().starts_with(call));
            let value = after.strip_prefix(':').unwrap_or_default().trim_start();
            (value.starts_with("true") || value.starts_with('"')) && is_test && opens_test()
        }
        _ => false,
    }
}
