//! What inline Python, JavaScript, Perl, Ruby and PHP would run or delete. Text that is only printed is data.

use tenter_sdk::shell::{SimpleCommand, Word};
use tenter_sdk::{Decision, paths};

use super::requests::is_local;
use super::rules::{self, Rule};
use super::targets::{self, Extent};
use super::{databases, downloads, sql};
use crate::inline_code::{self, Language, Token};
use crate::words::{is_secret_name, listed, quote};

const RUNNERS: &str = "system popen Popen getoutput getstatusoutput check_call check_output execSync execFile \
    execFileSync spawn spawnSync shell_exec passthru proc_open capture2 capture3 popen3";
const TREE_REMOVERS: &str = "rmtree remove_tree rm_rf rm_r remove_dir remove_entry rimraf rimrafSync";
/// These remove a tree only with the option `recursive`.
const FILE_REMOVERS: &str = "rm rmSync rmdir rmdirSync remove removeSync";
const HOME_NAMES: &str = "home homedir HOME";

/// Each name, with the tokens of its arguments if it is called.
fn calls(tokens: &[Token]) -> impl Iterator<Item = (&str, &[Token])> {
    tokens.iter().enumerate().filter_map(move |(index, token)| {
        let Token::Name(name) = token else { return None };
        let (arguments, bracketed) = match tokens.get(index + 1..)? {
            [Token::Mark('('), arguments @ ..] => (arguments, true),
            // Perl and Ruby need no brackets.
            arguments @ [Token::Text(_), ..] => (arguments, false),
            _ => return None,
        };
        let mut depth = 0;
        let end = arguments.iter().take(200).position(|token| {
            depth += i32::from(*token == Token::Mark('(')) - i32::from(*token == Token::Mark(')'));
            depth < 0 || (!bracketed && !matches!(token, Token::Text(_) | Token::Mark(',')))
        });
        Some((name.as_str(), arguments.get(..end.unwrap_or(arguments.len().min(200)))?))
    })
}

fn mentions(tokens: &[Token], names: &str) -> bool {
    tokens.iter().any(|token| matches!(token, Token::Name(name) if listed(names, name)))
}

/// The arguments before any named option. A lone variable stands for the literal that was assigned to it.
fn positional<'a>(arguments: &'a [Token], code: &'a [Token]) -> &'a [Token] {
    let end = arguments.iter().position(|token| matches!(token, Token::Mark('=' | '{')));
    let arguments = arguments.split_at(end.unwrap_or(arguments.len())).0;
    let variable = match arguments {
        [name @ Token::Name(_)]
        | [name @ Token::Name(_), Token::Mark(','), ..]
        | [Token::Mark('$'), name] => name,
        _ => return arguments,
    };
    let assignment =
        code.windows(2).rposition(|pair| matches!(pair, [name, Token::Mark('=')] if name == variable));
    let value = assignment.and_then(|index| code.get(index + 2..)).unwrap_or_default();
    let length = match value {
        [Token::Text(_), ..] => 1,
        [Token::Mark('['), ..] => value.iter().position(|token| *token == Token::Mark(']')).unwrap_or(0),
        _ => return arguments,
    };
    value.split_at(length).0
}

fn literals(tokens: &[Token]) -> Vec<&str> {
    tokens
        .iter()
        .filter_map(|token| if let Token::Text(text) = token { Some(text.as_str()) } else { None })
        .collect()
}

/// The shell lines that the code would run.
pub fn nested_lines(command: &SimpleCommand) -> Vec<String> {
    if listed("awk gawk mawk nawk", &command.program) {
        return awk_lines(command);
    }
    let Some(code) = inline_code::code(command) else { return Vec::new() };
    let tokens = code.tokens();
    // These names mean other things too, unless the module that starts programs is in use.
    let common_names = match code.language {
        Language::Python if mentions(&tokens, "subprocess") => "run call",
        Language::JavaScript if code.text.contains("child_process") => "exec",
        Language::JavaScript if mentions(&tokens, "Deno") => "Command",
        Language::Python | Language::JavaScript => "",
        Language::Perl | Language::Ruby | Language::Php => "exec qx",
    };
    let mut lines = Vec::new();
    for (_, arguments) in
        calls(&tokens).filter(|(name, _)| listed(RUNNERS, name) || listed(common_names, name))
    {
        let arguments = positional(arguments, &tokens);
        match literals(arguments).as_slice() {
            [] => {}
            [line] => lines.push((*line).to_owned()),
            parts if !arguments.contains(&Token::Mark('[')) && arguments.contains(&Token::Mark('+')) => {
                lines.push(parts.concat());
            }
            words => lines.push(words.iter().copied().map(quote).collect::<Vec<_>>().join(" ")),
        }
    }
    lines.extend(
        tokens.into_iter().filter_map(|token| if let Token::Shell(line) = token { Some(line) } else { None }),
    );
    lines
}

/// The lines of `system(...)`, of `print | "..."` and of `"..." | getline`. What awk joins to their text is unknown.
fn awk_lines(command: &SimpleCommand) -> Vec<String> {
    let programs =
        command.arguments().iter().filter(|word| word.text.contains("system") || word.text.contains('|'));
    let mut lines = Vec::new();
    for word in programs {
        let tokens = inline_code::Code { language: Language::Python, text: word.text.clone() }.tokens();
        let piece = |token: &Token| match token {
            Token::Text(text) => text.clone(),
            Token::Name(name) if name != "sprintf" => "${field}".into(),
            _ => String::new(),
        };
        let called =
            calls(&tokens).filter(|(name, arguments)| *name == "system" && !literals(arguments).is_empty());
        lines.extend(called.map(|(_, arguments)| arguments.iter().map(piece).collect::<String>()));
        for window in tokens.windows(3) {
            match window {
                [Token::Text(line), Token::Mark('|'), Token::Name(name)] if name == "getline" => {
                    lines.push(line.clone())
                }
                [before, Token::Mark('|'), Token::Text(line)] if *before != Token::Mark('|') => {
                    lines.push(line.clone())
                }
                _ => {}
            }
        }
    }
    lines
}

/// Whether the arguments of a call that prints are a secret variable, or the whole environment.
fn is_a_secret(arguments: &[Token]) -> bool {
    let names_one = arguments.windows(3).any(|run| match run {
        [Token::Name(owner), Token::Mark('.' | '[' | '(' | '{'), Token::Name(name) | Token::Text(name)] => {
            listed("env environ getenv ENV get", owner) && is_secret_name(name)
        }
        _ => false,
    });
    let is_all = matches!(arguments, [.., Token::Name(last)] | [.., Token::Name(last), Token::Mark(')')] if listed("environ env", last))
        && mentions(arguments, "os process");
    let is_reduced = mentions(arguments, "bool len length in is if keys sorted list Boolean slice substring")
        || arguments.iter().any(|token| matches!(token, Token::Mark('!' | '?' | ':' | '=')));
    let reads_a_file = matches!(arguments.first(), Some(Token::Name(name)) if name == "dotenv_values");
    (reads_a_file || (mentions(arguments, "env environ getenv ENV") && (names_one || is_all))) && !is_reduced
}

pub fn judge(command: &SimpleCommand) -> Vec<Decision> {
    let Some(code) = inline_code::code(command) else { return Vec::new() };
    let tokens = inline_code::with_paths_folded(&code);
    let is_in_memory = code.text.contains(":memory:");
    let mut decisions =
        Vec::from_iter(databases::judge_orm_calls(&tokens).filter(|_| !is_in_memory).map(Rule::decision));
    let prints_its_value = code.language == Language::JavaScript
        && ["-p", "--print", "-pe"].iter().any(|flag| command.has_argument(flag));
    decisions.extend((prints_its_value && is_a_secret(&tokens)).then(|| rules::PRINT_SECRET.decision()));
    for (name, arguments) in calls(&tokens) {
        let url = literals(arguments).into_iter().find(|text| text.starts_with("http"));
        let deletes = name == "delete" || (name == "fetch" && literals(arguments).contains(&"DELETE"));
        if deletes && url.is_some_and(|url| !is_local(url)) && mentions(arguments, "headers auth") {
            decisions.push(rules::DELETE_RESOURCE.decision());
        } else if listed("print pprint log puts", name) && is_a_secret(arguments) {
            decisions.push(rules::PRINT_SECRET.decision());
        } else if let ("remove" | "unlink" | "unlinkSync" | "rmSync", [Token::Text(path), ..]) =
            (name, arguments)
            && path.starts_with(['/', '~'])
            && !mentions(arguments, "recursive")
        {
            let word = Word::literal(path.replacen('~', &paths::home(), usize::from(path.starts_with('~'))));
            decisions.extend(targets::judge_outside(
                &word,
                Extent::Entry,
                &rules::DELETE_FILE_OUTSIDE,
                command,
            ));
        }
        if listed(TREE_REMOVERS, name) || (listed(FILE_REMOVERS, name) && mentions(arguments, "recursive")) {
            decisions.extend(remove_tree(positional(arguments, &tokens), &tokens, command));
        } else if listed("execute executescript exec query", name) && !is_in_memory {
            let scripts = literals(positional(arguments, &tokens));
            let broken = scripts.first().map(|script| sql::judge(script, false)).unwrap_or_default();
            decisions.extend(broken.into_iter().map(Rule::decision));
        }
        if listed("eval exec", name)
            && mentions(arguments, "urlopen requests httpx fetch")
            && downloads::evaluates(&tokens)
        {
            decisions.push(rules::RUN_DOWNLOAD.decision());
        }
    }
    decisions
}

fn remove_tree(arguments: &[Token], code: &[Token], command: &SimpleCommand) -> Option<Decision> {
    let mut parts: Vec<String> = literals(arguments).into_iter().map(str::to_owned).collect();
    if mentions(arguments, "mkdtemp gettempdir tmpdir") {
        return None;
    } else if mentions(arguments, HOME_NAMES) || parts.iter().any(|part| part == "HOME") {
        parts.retain(|part| part != "HOME");
        parts.insert(0, "~".to_owned());
    } else if parts.is_empty() {
        // A computed path matters only if the code names something outside the project.
        let leaves = |text: &&str| text.starts_with(['/', '~']) || text.starts_with("..");
        let outside = literals(code)
            .into_iter()
            .filter(leaves)
            .any(|text| judge_path(text, Extent::Part, command).is_some());
        let matters = outside || mentions(code, HOME_NAMES) || mentions(code, "argv environ");
        return matters.then(|| rules::UNKNOWN_TARGET.decision());
    }
    judge_path(&parts.join("/"), Extent::Entry, command)
}

fn judge_path(path: &str, extent: Extent, command: &SimpleCommand) -> Option<Decision> {
    let path =
        path.strip_prefix('~').map_or_else(|| path.to_owned(), |below| format!("{}{below}", paths::home()));
    targets::judge(&Word::literal(path), extent, command)
}
