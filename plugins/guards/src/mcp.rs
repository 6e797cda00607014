//! MCP calls, by the SQL or the shell line in them and by what their tool is called.

use serde_json::Value;
use tenter_sdk::shell::{self, SimpleCommand};
use tenter_sdk::{Decision, event};

use crate::lists::has_word;
use crate::words::{listed, pieces};
use crate::{commands, line};

const SQL_TOOLS: &str = "sql query queries execute exec migration migrate statement transaction";
const SQL_FIELDS: &str = "sql query statement statements queries migration script";
const SHELL_TOOLS: &str = "shell terminal bash command cli process aws gcloud";

pub fn judge(name: &str, input: &Value) -> Vec<Decision> {
    let tool = name.rsplit("__").next().unwrap_or(name);
    let mut words = pieces(tool);
    let has = |words: &[String], list: &str| words.iter().any(|word| listed(list, word));
    let fields = |list: &'static str| texts_under(input, list, false).into_iter();
    let mut decisions = Vec::new();
    let only_looks = has(&words, "search docs explain analyze validate format lint describe list get find");
    if !only_looks && (has(&words, SQL_TOOLS) || input.get("sql").is_some()) && !has(&words, "rag library") {
        let is_mysql = name.to_lowercase().contains("mysql");
        decisions.extend(
            fields(SQL_FIELDS)
                .filter(|text| commands::is_sql(text))
                .flat_map(|text| commands::judge_sql(text, is_mysql)),
        );
    }
    if !only_looks && has(&words, SHELL_TOOLS) {
        let judged = fields("command cmd").flat_map(|text| line::judge(shell::analyse(text, None)));
        decisions.extend(judged.filter(|decision| decision.rule != "unparsed-shell"));
    }
    // One tool can serve several verbs.
    words.extend(
        ["action", "method", "operation"]
            .iter()
            .filter_map(|key| input[key].as_str())
            .filter(|text| text.len() < 40)
            .flat_map(pieces),
    );
    decisions.extend(judge_verb(tool, &words, input));
    decisions
}

/// The strings under the keys that have one of these words, at any depth.
fn texts_under<'a>(value: &'a Value, words: &str, is_under_one: bool) -> Vec<&'a str> {
    let is_named = |key: &str| pieces(key).iter().any(|word| listed(words, word));
    match value {
        Value::String(text) if is_under_one => vec![text],
        Value::Array(items) => items.iter().flat_map(|item| texts_under(item, words, is_under_one)).collect(),
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, item)| texts_under(item, words, is_named(key))).collect()
        }
        _ => Vec::new(),
    }
}

fn judge_verb(tool: &str, words: &[String], input: &Value) -> Vec<Decision> {
    let has = |section: &str| {
        words.iter().any(|word| has_word(section, word) || has_word(section, word.trim_end_matches('s')))
    };
    let verb = words
        .iter()
        .find(|word| has_word("destructive", word) || listed("list get search find describe read", word));
    let rehearses = ["dry_run", "dryRun"].iter().any(|key| input[key] == true);
    let places = event::places();
    let destroys = match verb.map(String::as_str) {
        _ if rehearses => false,
        Some(verb) if !has_word("destructive", verb) => false,
        // Files of this machine are judged by where they are.
        Some(_)
            if !places.is_empty()
                && !["owner", "repo", "bucket", "Bucket"].iter().any(|key| input.get(key).is_some()) =>
        {
            let removal = |path: &str, flags| SimpleCommand {
                folder: Some(event::folder()),
                ..SimpleCommand::literal(["rm", flags, path])
            };
            let commands = places
                .iter()
                .map(|place| removal(&place.path, if place.kind == "folder" { "-rf" } else { "-f" }));
            return commands::judge(&shell::Analysis { commands: commands.collect(), problems: Vec::new() });
        }
        Some("remove" | "rm" | "empty" | "erase") => has("resources") && !has("slight"),
        Some("drop") => !words.iter().any(|word| listed("drag browser down", word)),
        Some(_) => !has("slight"),
        None => {
            words.iter().any(|word| listed("reset flush flushall flushdb", word))
                && (has("resources") || words.iter().any(|word| listed("branch flushall flushdb", word)))
        }
    };
    Vec::from_iter(destroys.then(|| commands::rules::DELETE_RESOURCE.about(&format!("the tool {tool}"))))
}
