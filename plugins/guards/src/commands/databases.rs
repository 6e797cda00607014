//! Database clients, and the SQL that they are given.

use tenter_sdk::shell::SimpleCommand;

use super::rules::{self, Rule};
use super::texts;
use crate::inline_code::{Code, Language, Token};
use crate::options::Grammar;
use crate::words::listed;

const SQL_CLIENTS: &str = "psql pgcli sqlite sqlite3 litecli duckdb sqlcmd usql cockroach cqlsh snowsql trino bq \
    turso wrangler";
/// In these, a backslash escapes a quote and `#` starts a comment.
const MYSQL_CLIENTS: &str = "mysql mariadb mycli mysqlsh clickhouse clickhouse-client";
const REDIS: Grammar = Grammar::with_values(&[
    "-h",
    "-p",
    "-s",
    "-a",
    "-u",
    "-n",
    "-r",
    "-i",
    "-d",
    "-D",
    "--user",
    "--pass",
    "--cacert",
    "--cert",
    "--key",
    "--pattern",
    "--eval",
])
.stopping_at_operand();

pub fn judge(command: &SimpleCommand) -> Vec<&'static Rule> {
    let program = command.program.as_str();
    let arguments = texts(command.arguments());
    let input = command.input.as_ref().map_or("", |input| input.text.as_str());
    if arguments.iter().any(|argument| listed("--help -? --version :memory:", argument)) {
        return Vec::new();
    }
    let is_mysql = listed(MYSQL_CLIENTS, program);
    let task = framework_task(program, &arguments);
    let takes_sql = task == Some("dbshell")
        || matches!(
            (program, arguments.as_slice()),
            ("prisma", ["db", "execute", ..]) | ("heroku", ["pg:psql", ..])
        );
    if is_mysql || takes_sql || listed(SQL_CLIENTS, program) {
        // Names of hosts, databases and files hold no statements, so any argument with a gap is read as SQL.
        let scripts = arguments.iter().flat_map(|&argument| [argument, attached_value(argument)]);
        let scripts = scripts.filter(|script| script.contains(char::is_whitespace) || script.contains("/*"));
        return scripts.chain([input]).flat_map(|script| judge_sql(script, is_mysql)).collect();
    }
    let drops = match program {
        "dropdb" => !command.has_argument("-V"),
        "pg_dropcluster" => true,
        "mysqladmin" | "mariadb-admin" => {
            let options = Grammar::with_values(&[
                "-u", "-h", "-P", "-S", "-i", "-c", "--user", "--host", "--port", "--socket",
            ])
            .with_attached_values(&["-p"])
            .parse(command.arguments());
            options.operands.iter().any(|word| word.text.eq_ignore_ascii_case("drop"))
        }
        "redis-cli" | "valkey-cli" | "keydb-cli" => {
            let typed = input.lines().filter_map(|line| line.split_whitespace().next());
            let given = REDIS.parse(command.arguments()).operand(0);
            typed.chain([given]).any(|name| listed("flushall flushdb", &name.to_lowercase()))
        }
        "mongo" | "mongosh" => arguments.iter().copied().chain([input]).any(mongo_drops),
        "rails" | "rake" => {
            arguments.iter().any(|task| listed("db:drop db:drop:all db:reset db:purge", task))
        }
        "prisma" => arguments.starts_with(&["migrate", "reset"]) || command.has_argument("--force-reset"),
        "supabase" => {
            let is_remote = arguments.iter().any(|flag| *flag == "--linked" || flag.starts_with("--db-url"));
            arguments.starts_with(&["db", "reset"]) && is_remote
        }
        "pg_restore" => {
            let options = Grammar::with_values(&[
                "-d", "-f", "-F", "-h", "-j", "-L", "-n", "-N", "-p", "-S", "-t", "-T", "-U", "--dbname",
            ])
            .parse(command.arguments());
            options.has(&["-c", "--clean"]) && options.has(&["-d", "--dbname"])
        }
        "heroku" => arguments.first() == Some(&"pg:reset"),
        "aws" => arguments.windows(2).any(|pair| {
            matches!(pair, ["dynamodb", "delete-table"] | ["rds", "delete-db-instance" | "delete-db-cluster"])
        }),
        _ => task.is_some_and(|task| {
            listed("flush reset_db migrate:fresh migrate:refresh migrate:reset db:wipe", task)
        }),
    };
    Vec::from_iter(drops.then_some(&rules::DROP_DATABASE))
}

/// What Django's or Laravel's script is told to do, run directly or by its interpreter.
fn framework_task<'a>(program: &str, arguments: &[&'a str]) -> Option<&'a str> {
    let is_script =
        |path: &str| listed("manage.py django-admin artisan", path.rsplit('/').next().unwrap_or(path));
    match arguments {
        [task, ..] if is_script(program) => Some(task),
        [script, task, ..] if is_script(script) && (program == "php" || program.starts_with("python")) => {
            Some(task)
        }
        _ => None,
    }
}

/// The SQL in `--command=SQL` or `-AtcSQL`.
fn attached_value(argument: &str) -> &str {
    let split = match argument.strip_prefix('-') {
        Some(long) if long.starts_with('-') => long.split_once('=').filter(|(name, _)| !name.contains(' ')),
        Some(cluster) => cluster.split_once(['c', 'e', 'Q']),
        None => None,
    };
    split.map_or("", |(_, value)| value)
}

fn mongo_drops(script: &str) -> bool {
    let tokens = Code { language: Language::JavaScript, text: script.to_owned() }.tokens();
    tokens.windows(3).any(|call| {
        matches!(call, [Token::Mark('.'), Token::Name(name), Token::Mark('(')] if listed("drop dropDatabase", name))
    })
}

pub fn judge_sql(script: &str, is_mysql: bool) -> Vec<&'static Rule> {
    keywords(script, is_mysql).split(|word| word == ";").filter_map(judge_statement).collect()
}

fn judge_statement(words: &[String]) -> Option<&'static Rule> {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let drops =
        |kinds: &str| words.windows(2).any(|pair| matches!(pair, ["drop", kind] if listed(kinds, kind)));
    match *words.first()? {
        "grant" | "revoke" | "explain" | "help" => None,
        "alter" => drops("column partition").then_some(&rules::DELETE_DATA),
        "truncate" if words.len() > 1 => Some(&rules::DROP_DATABASE),
        "delete" if words.len() > 1 => {
            (!words.contains(&"where") && !words.contains(&"limit")).then_some(&rules::DELETE_DATA)
        }
        _ => drops("table tables database schema keyspace owned").then_some(&rules::DROP_DATABASE),
    }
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
