//! Reads a pack, and refuses a rule that could never apply.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use serde_saphyr::{MessageFormatter, Spanned, UserMessageFormatter};

use crate::pattern::Pattern;

#[derive(Serialize, Deserialize)]
pub struct Pack {
    pub rules: Vec<Rule>,
    /// Rules that load but look mistaken.
    pub doubts: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Rule {
    pub id: String,
    pub line: u64,
    pub description: Option<String>,
    pub action: Action,
    pub tool: Option<Pattern>,
    pub command: Option<Pattern>,
    pub path: Option<Pattern>,
    /// False for an `allow` of paths that also covers the file tools: it was not written with every shell
    /// command on those paths in mind.
    pub covers_shell: bool,
}

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq)]
pub enum Action {
    Allow,
    Log,
    Warn,
    Ask,
    Deny,
}

#[derive(Debug)]
pub struct Problem {
    line: u64,
    message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "line {}: {}.", self.line, self.message)
    }
}

fn problem<T>(at: &Spanned<T>, message: impl Into<String>) -> Problem {
    Problem { line: at.referenced.line(), message: message.into() }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenPack {
    version: Spanned<String>,
    rules: Vec<WrittenRule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRule {
    id: Spanned<String>,
    description: Option<String>,
    #[serde(rename = "match")]
    conditions: Option<Conditions>,
    action: Spanned<String>,
}

/// The inner None is a key with no value, which must not pass for a key that was left out.
type Condition = Option<Spanned<Option<String>>>;

#[derive(Deserialize, Default)]
#[serde(deny_unknown_fields, default)]
struct Conditions {
    #[serde(deserialize_with = "present")]
    tool: Condition,
    #[serde(deserialize_with = "present")]
    command_regex: Condition,
    #[serde(deserialize_with = "present")]
    path_regex: Condition,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Condition, D::Error> {
    Spanned::deserialize(deserializer).map(Some)
}

const NEUTRAL_TOOLS: &str = "shell write_file read_file search web agent mcp other";
const SHELL_TOOLS: &str =
    "shell Bash Monitor PowerShell exec_command shell_command local_shell run_shell_command";
const FILE_TOOLS: &str = "write_file read_file search mcp other Write Edit MultiEdit NotebookEdit Read Grep \
    Glob LS apply_patch view_image replace read_many_files list_directory grep_search search_file_content";
const PATHLESS_TOOLS: &str = "web agent WebFetch WebSearch Task web_fetch web_search google_web_search";

pub fn parse(text: &str) -> Result<Pack, Problem> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let written: WrittenPack = serde_saphyr::from_str(text).map_err(|error| yaml_problem(&error))?;
    if !matches!(written.version.value.trim(), "1" | "1.0") {
        let message = format!("version {} is not known. Write `version: 1`", written.version.value);
        return Err(problem(&written.version, message));
    }
    let (mut rules, mut lines) = (Vec::new(), BTreeMap::new());
    for rule in written.rules {
        if let Some(first) = lines.insert(rule.id.value.clone(), rule.id.referenced.line()) {
            let message = format!("the id `{}` is already used on line {first}. Rename one", rule.id.value);
            return Err(problem(&rule.id, message));
        }
        rules.push(validate(rule)?);
    }
    Ok(Pack { doubts: doubts(&rules), rules })
}

fn yaml_problem(error: &serde_saphyr::Error) -> Problem {
    let cause = UserMessageFormatter.format_message(error.without_snippet());
    let fix = if cause.contains("escape") {
        "Put a regex in single quotes, where a backslash is plain text"
    } else {
        "A pack is one YAML document with `version: 1` and `rules`, each with `id`, `match` and `action`"
    };
    Problem {
        line: error.location().map_or(1, |location| location.line()),
        message: format!("{cause}. {fix}"),
    }
}

fn validate(written: WrittenRule) -> Result<Rule, Problem> {
    let WrittenRule { id, description, conditions, action } = written;
    if id.value.trim().is_empty() {
        return Err(problem(&id, "the id is empty. Give the rule a name"));
    }
    let action = match action.value.trim().to_ascii_lowercase().as_str() {
        "allow" => Action::Allow,
        "log" => Action::Log,
        "warn" => Action::Warn,
        "ask" => Action::Ask,
        "deny" => Action::Deny,
        _ => {
            let message = format!("`{}` is not an action. Use allow, log, warn, ask or deny", action.value);
            return Err(problem(&action, message));
        }
    };
    let conditions = conditions.unwrap_or_default();
    let tool = compile("tool", &conditions.tool, |text| Pattern::whole(text.trim()))?;
    let command = compile("command_regex", &conditions.command_regex, Pattern::new)?;
    let path = compile("path_regex", &conditions.path_regex, path_pattern)?;
    if tool.is_none() && command.is_none() && path.is_none() {
        let fix = "Give `match` a tool, command_regex or path_regex; `tool: '.*'` matches every call";
        return Err(problem(&id, format!("the rule `{}` has nothing to match. {fix}", id.value)));
    }
    let covers_files = tool.as_ref().is_none_or(|tool| names_any(tool, FILE_TOOLS));
    let covers_shell = !(action == Action::Allow && path.is_some() && command.is_none() && covers_files);
    let (line, description) = (id.referenced.line(), description.filter(|text| !text.trim().is_empty()));
    let rule = Rule { id: id.value, line, description, action, tool, command, path, covers_shell };
    if let Some(written) = &conditions.tool {
        check_tool(&rule, written.value.as_deref().unwrap_or_default())
            .map_err(|why| problem(written, why))?;
    }
    Ok(rule)
}

fn compile(
    key: &str,
    condition: &Condition,
    build: fn(&str) -> Result<Pattern, String>,
) -> Result<Option<Pattern>, Problem> {
    let Some(written) = condition else { return Ok(None) };
    // A YAML block scalar ends with a line break, which no command or path does.
    match written.value.as_deref().map(|text| text.trim_end_matches(['\r', '\n'])) {
        None => Err(problem(written, format!("`{key}` has no value. Give it a quoted regex, or remove it"))),
        Some("") => Ok(None),
        Some(text) => {
            build(text).map(Some).map_err(|why| problem(written, format!("bad regex in `{key}`: {why}")))
        }
    }
}

fn path_pattern(text: &str) -> Result<Pattern, String> {
    if !text.contains('|') && ["^\\./", "^~/"].iter().any(|start| text.starts_with(start)) {
        return Err(
            "no path starts with ./ or ~/. Write ^src/ for the project, or ^\\.\\./ for outside it".into()
        );
    }
    Pattern::new(text)
}

fn names_any(tool: &Pattern, names: &str) -> bool {
    tool.regex().is_ok_and(|regex| names.split(' ').any(|name| regex.is_match(name)))
}

fn is_known(tool: &Pattern) -> bool {
    [SHELL_TOOLS, FILE_TOOLS, PATHLESS_TOOLS].iter().any(|names| names_any(tool, names))
}

fn check_tool(rule: &Rule, written: &str) -> Result<(), String> {
    let Some(tool) = &rule.tool else { return Ok(()) };
    if !is_known(tool) {
        let is_near = |name: &&str| strsim::osa_distance(name, &written.to_ascii_lowercase()) == 1;
        if let Some(name) = NEUTRAL_TOOLS.split(' ').find(is_near) {
            return Err(format!("no tool is called `{written}`. Write `{name}`"));
        }
        if written.contains(", ") {
            return Err(format!("no tool is called `{written}`. Separate names with |"));
        }
    }
    if names_any(tool, SHELL_TOOLS) {
        Ok(())
    } else if rule.command.is_some() {
        Err(format!("`{written}` is not a shell tool, so command_regex can never match. Write `tool: shell`"))
    } else if rule.path.is_some() && names_any(tool, PATHLESS_TOOLS) && !names_any(tool, FILE_TOOLS) {
        Err(format!("`{written}` calls have no path, so path_regex can never match. Remove one of the two"))
    } else {
        Ok(())
    }
}

/// What cannot be an error: agents add tools, and an earlier rule may hide a later one on purpose.
fn doubts(rules: &[Rule]) -> Vec<String> {
    let (mut doubts, mut deciding) = (Vec::new(), BTreeMap::new());
    for rule in rules {
        let mut doubt = |text: String| doubts.push(format!("line {}: `{}` {text}", rule.line, rule.id));
        let sources = [&rule.tool, &rule.command, &rule.path].map(|part| part.as_ref().map(Pattern::source));
        let wider = [sources, [sources[0], None, None], [Some("(?i)^(?:.*)$"), None, None]];
        if let Some(earlier) = wider.iter().find_map(|key| deciding.get(key)) {
            doubt(format!("comes after `{earlier}`, which decides the same calls first"));
        }
        if rule.tool.as_ref().is_some_and(|tool| !is_known(tool) && !tool.source().contains("mcp")) {
            doubt(format!("names no tool that tenter knows; the neutral names are: {NEUTRAL_TOOLS}"));
        }
        if sources[1].is_some_and(|source| source.contains("&&")) {
            doubt("looks for &&, but each command of a line is matched on its own".into());
        }
        if rule.action != Action::Log {
            deciding.entry(sources).or_insert(&rule.id);
        }
    }
    doubts
}
