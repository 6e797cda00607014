//! What a script of SQL would lose. It needs only the shape of each statement, in any dialect, and reads on past
//! what no grammar knows, such as a client's own commands.

use super::rules::{self, Rule};
use crate::words::listed;

/// What `ALTER TABLE ... DROP` can take away without losing data.
const NO_DATA: &str = "constraint index key primary foreign check default not identity expression trigger rule \
    unique policy statistics period system projection clustering row";

pub fn judge(script: &str, is_mysql: bool) -> Vec<&'static Rule> {
    let words = keywords(script, is_mysql);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    // MySQL cannot take a dropped table back.
    let is_taken_back = script.trim_start().to_ascii_lowercase().starts_with("begin")
        && words.iter().rfind(|word| **word != ";") == Some(&"rollback")
        && !words.iter().any(|word| listed("commit end", word))
        && words.iter().filter(|word| **word == "rollback").count() == 1;
    if is_taken_back && !is_mysql {
        return Vec::new();
    }
    let (mut own_tables, mut broken) = (Vec::new(), Vec::new());
    for statement in words.split(|word| *word == ";") {
        own_tables.extend(created_table(statement));
        broken.extend(judge_statement(statement, &own_tables));
    }
    broken
}

/// A table that is the script's own: a temporary one, or one that cannot have been there before.
fn created_table<'a>(statement: &[&'a str]) -> Option<&'a str> {
    let ["create", rest @ ..] = statement else { return None };
    let (kind, rest) = rest.split_at(rest.iter().take(4).position(|word| *word == "table")?);
    let is_temporary = kind.iter().any(|word| listed("temp temporary", word));
    match rest {
        [_, "if", "not", "exists", name, ..] => is_temporary.then_some(*name),
        [_, _, ".", ..] => None,
        [_, name, ..] => (is_temporary || !kind.contains(&"replace")).then_some(*name),
        _ => None,
    }
    .filter(|name| *name != "?")
}

/// Whether the list of tables that `words` start with has only temporary ones.
fn are_own(words: &[&str], own_tables: &[&str]) -> bool {
    let start = words.iter().take_while(|word| listed("table from only if exists", word)).count();
    let is_own = |name: &[&str]| match name {
        ["#", ..] | ["temp" | "pg_temp", ".", ..] => true,
        [_, ".", ..] | [] => false,
        [name, ..] => own_tables.contains(name),
    };
    let list = words.split_at(start).1.split(|word| *word == "set").next().unwrap_or_default();
    list.split(|word| *word == ",").all(is_own)
}

fn judge_statement(words: &[&str], own_tables: &[&str]) -> Option<&'static Rule> {
    match words {
        ["explain", rest @ ..] => {
            let start =
                rest.iter().position(|word| listed("delete update with select insert create", word))?;
            let (options, statement) = rest.split_at(start);
            let runs = options.iter().position(|word| listed("analyze analyse", word))?;
            judge_statement(statement, own_tables)
                .filter(|_| !matches!(options.get(runs + 1), Some(&("false" | "off"))))
        }
        ["grant" | "revoke" | "help", ..] | ["drop", "temporary", ..] => None,
        ["create", rest @ ..]
            if rest.iter().take(3).any(|word| listed("trigger function procedure rule", word)) =>
        {
            None
        }
        ["alter", "table", rest @ ..] => {
            let loses = |pair: &[&str]| matches!(pair, ["drop" | "truncate", what] if !listed(NO_DATA, what));
            let is_own = are_own(rest.get(..2).unwrap_or(rest), own_tables);
            (rest.windows(2).any(loses) && !is_own).then_some(&rules::DELETE_DATA)
        }
        ["alter", ..] => None,
        ["truncate", tables @ ..] if !tables.is_empty() => {
            (!are_own(tables, own_tables)).then_some(&rules::DROP_DATABASE)
        }
        _ => (0..words.len()).find_map(|start| judge_from(words, start, own_tables)),
    }
}

/// A `DELETE` or an `UPDATE` can also be inside a `WITH`, or after one.
fn judge_from(words: &[&str], start: usize, own_tables: &[&str]) -> Option<&'static Rule> {
    let (before, rest) = words.split_at(start);
    let opens =
        before.is_empty() || (before.first() == Some(&"with") && matches!(before.last(), Some(&("(" | ")"))));
    match rest {
        ["drop", "table" | "tables", tables @ ..] => {
            (!are_own(tables, own_tables)).then_some(&rules::DROP_DATABASE)
        }
        ["drop", "database" | "schema" | "keyspace" | "owned", ..] => Some(&rules::DROP_DATABASE),
        [verb @ ("delete" | "update"), clause @ ..] if opens && !clause.is_empty() => {
            let clause = outermost(clause);
            let writes = *verb == "delete" || clause.contains(&"set");
            (writes && takes_every_row(&clause) && !are_own(&clause, own_tables))
                .then_some(&rules::DELETE_DATA)
        }
        _ => None,
    }
}

/// Up to the bracket that closes the clause, without what is in brackets of its own.
fn outermost<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let (mut depth, mut kept) = (0, Vec::new());
    for word in words {
        depth -= i32::from(*word == ")");
        match depth {
            ..0 => break,
            0 => kept.push(*word),
            _ => {}
        }
        depth += i32::from(*word == "(");
    }
    kept
}

fn takes_every_row(clause: &[&str]) -> bool {
    let condition = clause
        .split(|word| *word == "returning")
        .next()
        .unwrap_or_default()
        .split(|word| *word == "where")
        .nth(1);
    let is_always_true = |condition: &[&str]| matches!(condition, ["true" | "1"] | ["1", "=", "1"]);
    condition.is_none_or(is_always_true) && !clause.iter().any(|word| listed("limit top join", word))
}

/// The words and punctuation of a script, in lower case. Comments are left out, and quoted text is `?`.
fn keywords(script: &str, is_mysql: bool) -> Vec<String> {
    let in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut words: Vec<String> = Vec::new();
    let mut rest = script;
    // The body of a `DO` block runs, so its dollar quotes hide nothing.
    let mut block_quote = None;
    while let Some(first) = rest.chars().next() {
        let after_first = rest.split_at(first.len_utf8()).1;
        if rest.starts_with("--") || (is_mysql && first == '#') {
            rest = after(rest, "\n");
        } else if is_mysql && let Some(executable) = rest.strip_prefix("/*!") {
            rest = executable.trim_start_matches(|letter: char| letter.is_ascii_digit());
        } else if rest.starts_with("/*") {
            rest = after(rest, "*/");
        } else if matches!(first, '\'' | '"' | '`') {
            let escapes = is_mysql || words.last().is_some_and(|word| word == "e");
            rest = after_quoted(after_first, first, escapes);
            words.push("?".to_owned());
        } else if first == '$'
            && let Some(body) = after_first.trim_start_matches(in_word).strip_prefix('$')
        {
            let quote = rest.split_at(rest.len() - body.len()).0;
            if block_quote == Some(quote) {
                block_quote = None;
                rest = body;
            } else if words.last().is_some_and(|word| word == "do") {
                block_quote = Some(quote);
                rest = body;
            } else {
                rest = after(body, quote);
            }
        } else if in_word(first) {
            let (word, following) = rest.split_at(rest.find(|letter| !in_word(letter)).unwrap_or(rest.len()));
            let word = word.to_lowercase();
            words.push(if word == "begin" { ";".to_owned() } else { word });
            rest = following;
        } else if first == '\\' && !is_mysql {
            // A client's own command, such as `\c shop`, ends with its line.
            words.push(";".to_owned());
            rest = after(rest, "\n");
        } else {
            words.extend((!first.is_whitespace()).then(|| first.to_string()));
            rest = after_first;
        }
    }
    words
}

fn after<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or("", |(_, following)| following)
}

fn after_quoted(body: &str, quote: char, escapes: bool) -> &str {
    let mut letters = body.chars();
    while let Some(letter) = letters.next() {
        if letter == quote {
            break;
        } else if escapes && letter == '\\' {
            letters.next();
        }
    }
    letters.as_str()
}
