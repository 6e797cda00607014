//! Database clients, and the scripts that they are given.

use tenter_sdk::shell::SimpleCommand;
use tenter_sdk::{Decision, paths};

use super::rules::{self, Rule};
use super::{patterns, sql, texts};
use crate::inline_code::{Code, Language, Token};
use crate::lists::has_word;
use crate::options::Grammar;
use crate::words::listed;

const SQL_CLIENTS: &str = "psql pgcli sqlite sqlite3 litecli duckdb sqlcmd usql cockroach cqlsh snowsql snow trino bq \
    turso wrangler sqlplus libsql spark-sql beeline dolt";
/// In these, a backslash escapes a quote and `#` starts a comment.
const MYSQL_CLIENTS: &str = "mysql mariadb mycli mysqlsh clickhouse clickhouse-client";
const SQLITE: Grammar = Grammar::with_values(&[
    "-init",
    "-cmd",
    "-separator",
    "-newline",
    "-nullvalue",
    "-vfs",
    "-mmap",
    "-maxsize",
    "-nonce",
])
.with_single_dash_names();
const REDIS: Grammar = Grammar::with_values(&[
    "-h",
    "-p",
    "-t",
    "-s",
    "-a",
    "-u",
    "-n",
    "-r",
    "-i",
    "-d",
    "-D",
    "-X",
    "--user",
    "--pass",
    "--name",
    "--sni",
    "--cacert",
    "--cacertdir",
    "--cert",
    "--key",
    "--tls-ciphers",
    "--tls-ciphersuites",
    "--pattern",
    "--quoted-pattern",
    "--count",
    "--eval",
    "--show-pushes",
    "--pipe-timeout",
    "--cluster",
])
.stopping_at_operand();

/// Whether the program runs SQL, and if so whether it is MySQL's.
pub fn dialect(command: &SimpleCommand) -> Option<bool> {
    let (program, arguments) = (command.program.as_str(), texts(command.arguments()));
    let takes_sql = listed(SQL_CLIENTS, program)
        || matches!(
            (program, arguments.as_slice()),
            ("prisma", ["db", "execute", ..])
                | ("supabase", ["db", "query", ..])
                | ("heroku", ["pg:psql", ..])
                | ("manage.py" | "django-admin" | "django", ["dbshell", ..])
                | ("rails", ["db" | "dbconsole", ..])
                | ("wp", ["db", "query", ..])
                | ("aws", ["rds-data" | "redshift-data" | "athena", ..])
        )
        || (program.starts_with("typeorm") && arguments.first() == Some(&"query"));
    let is_mysql = listed(MYSQL_CLIENTS, program);
    (is_mysql || takes_sql).then_some(is_mysql).filter(|_| !loses_nothing(command, &arguments))
}

/// Its database is in memory, in a temp folder or not there yet.
fn loses_nothing(command: &SimpleCommand, arguments: &[&str]) -> bool {
    let file = SQLITE.parse(command.arguments()).operands.first().copied();
    let is_scratch = listed("sqlite sqlite3 duckdb", &command.program)
        && command.remote.is_none()
        && file.is_some_and(|file| {
            file.known && paths::resolve(&file.text, command.folder.as_deref()).zone == "temp"
        });
    is_scratch || arguments.iter().any(|argument| listed("--help -? --version :memory: --dry_run", argument))
}

pub fn judge(command: &SimpleCommand) -> Vec<Decision> {
    let (program, arguments) = (command.program.as_str(), texts(command.arguments()));
    let input = command.input.as_ref().map_or("", |input| input.text.as_str());
    let mut broken = Vec::new();
    if let Some(is_mysql) = dialect(command) {
        // Names of hosts, databases and files hold no statements, so any argument with a gap is read as SQL.
        let scripts = arguments.iter().flat_map(|&argument| [argument, attached_value(argument)]);
        let scripts = scripts.filter(|script| script.contains(char::is_whitespace) || script.contains("/*"));
        broken.extend(scripts.chain([input]).flat_map(|script| sql::judge(script, is_mysql)));
    }
    match program {
        _ if arguments.iter().any(|argument| listed("--help -? --version", argument)) => return Vec::new(),
        "mysqladmin" | "mariadb-admin" => {
            let options = Grammar::with_values(&[
                "-u", "-h", "-P", "-S", "-i", "-c", "--user", "--host", "--port", "--socket",
            ])
            .with_attached_values(&["-p"])
            .parse(command.arguments());
            let drops = options.operands.iter().any(|word| word.text.eq_ignore_ascii_case("drop"));
            broken.extend(drops.then_some(&rules::DROP_DATABASE));
        }
        "redis-cli" | "valkey-cli" | "keydb-cli" => {
            let typed = input.lines().filter_map(|line| line.split_whitespace().next());
            let options = REDIS.parse(command.arguments());
            let on_cluster = options.has(&["--cluster"]).then(|| options.operand(1));
            let mut names = typed.chain([options.operand(0)]).chain(on_cluster);
            broken.extend(
                names
                    .any(|name| listed("flushall flushdb", &name.to_lowercase()))
                    .then_some(&rules::DROP_DATABASE),
            );
        }
        "mongo" | "mongosh" | "rails" | "manage.py" | "artisan" | "flask" => {
            broken.extend(arguments.iter().copied().chain([input]).filter_map(judge_calls));
        }
        _ => {}
    }
    let mut decisions: Vec<_> = broken.into_iter().map(Rule::decision).collect();
    let is_for_tests = ["RAILS_ENV", "MIX_ENV"]
        .iter()
        .filter_map(|name| command.variable(name))
        .any(|value| value.text == "test");
    if !is_for_tests
        && (!has_word("local", program)
            || listed("rails rake mix dotnet mvn mvnw gradle gradlew cargo", program))
    {
        decisions.extend(patterns::find(&patterns::DATA, command).decision());
    }
    decisions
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

/// For code that a database's shell or a framework's console runs.
fn judge_calls(script: &str) -> Option<&'static Rule> {
    let tokens = Code { language: Language::JavaScript, text: script.to_owned() }.tokens();
    let drops = |call: &[Token]| matches!(call, [Token::Mark('.'), Token::Name(name), Token::Mark('(')] if name == "drop");
    if tokens.windows(3).any(drops) { Some(&rules::DROP_DATABASE) } else { judge_orm_calls(&tokens) }
}

/// The calls by which the common ORMs and drivers empty a table, or drop all of them.
pub fn judge_orm_calls(tokens: &[Token]) -> Option<&'static Rule> {
    use Token::{Mark, Name};
    (0..tokens.len()).find_map(|index| {
        let (before, [Name(call), after @ ..]) = tokens.split_at(index) else { return None };
        let has_no_filter = matches!(after, [Mark('('), Mark(')'), ..] | [Mark('('), Mark('{'), Mark('}'), Mark(')'), ..]);
        let is_on_a_model = matches!(before, [.., Name(model), Mark('.' | ':')] | [.., Name(model), Mark(':'), Mark(':')] if model.starts_with(char::is_uppercase));
        let empties = match call.as_str() {
            _ if !matches!(before.last(), Some(Mark('.' | ':'))) => false,
            "dropDatabase" | "drop_database" | "drop_all" | "flushall" | "flushdb" => return Some(&rules::DROP_DATABASE),
            "deleteMany" | "delete_many" => has_no_filter,
            "delete_all" | "destroy_all" | "truncate" => is_on_a_model,
            "delete" => matches!(before, [.., Name(objects), Mark('.'), Name(all), Mark('('), Mark(')'), _] if objects == "objects" && all == "all"),
            _ => false,
        };
        empties.then_some(&rules::DELETE_DATA)
    })
}
