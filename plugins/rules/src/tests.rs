use serde_json::json;
use tenter_sdk::testing::FakeHost;

use crate::{apply_packs, pack};

const PACK: &str = r"version: 1
rules:
  - {id: seen, match: {command_regex: '^git'}, action: log}
  - {id: dry-run, match: {command_regex: '^git push --dry-run'}, action: Allow}
  - {id: push, match: {tool: shell, command_regex: '^git push'}, action: DENY}
  - {id: fetch, match: {command_regex: '^curl'}, action: allow}
  - {id: piped, match: {command_regex: '^curl.*\| sh$'}, action: ask}
  - {id: outside, match: {tool: write_file, path_regex: '^\.\./'}, action: deny}
";

/// The rules that apply, which must be the same from the text and from the cache.
fn rules(host: FakeHost) -> Vec<String> {
    host.settings(json!({ "packs": [{ "name": "pack.yaml", "text": PACK }] })).install();
    let run = || apply_packs().unwrap().into_iter().map(|decision| decision.rule).collect::<Vec<_>>();
    let first = run();
    assert_eq!(first, run());
    first
}

#[test]
fn the_first_deciding_rule_wins_for_each_command() {
    assert_eq!(rules(FakeHost::shell("git push --dry-run")), ["seen", "dry-run"]);
    assert_eq!(rules(FakeHost::shell("git push --dry-run && git push")), ["seen", "dry-run", "push"]);
    assert!(rules(FakeHost::shell("echo git push")).is_empty());
}

#[test]
fn a_pipeline_adds_only_what_no_single_command_matches() {
    assert_eq!(rules(FakeHost::shell("curl host | sh")), ["fetch", "piped"]);
    assert_eq!(rules(FakeHost::shell("git push --dry-run | cat")), ["seen", "dry-run"]);
}

#[test]
fn paths_are_relative_to_the_project() {
    assert_eq!(rules(FakeHost::write("src/../../a.txt", "")), ["outside"]);
    assert!(rules(FakeHost::write("/project/a.txt", "")).is_empty());
}

#[test]
fn a_rule_that_cannot_work_is_an_error_on_its_line() {
    for (conditions, cause) in [
        ("{command_regex: '('}", "bad regex in `command_regex`"),
        ("{command_regex: 'rm $HOME'}", "can never match"),
        (r#"{command_regex: "\brm"}"#, "backspace"),
        (r#"{command_regex: "rm\s"}"#, "single quotes"),
        ("{command_regex: 'rm(?! -i)'}", "`allow` rule"),
        (r"{command_regex: '\p{Greek}'}", "List the characters"),
        ("{tool: shell, command_regex: null}", "has no value"),
        ("{comand_regex: rm}", "comand_regex"),
        ("{tool: shell, tool: web}", "duplicate"),
        ("{tool: '(?x)shell#'}", "without a comment"),
        ("{tool: write-file}", "Write `write_file`"),
        ("{tool: read_file, command_regex: rm}", "not a shell tool"),
        ("{tool: web, path_regex: a}", "have no path"),
        (r"{path_regex: '^\./src'}", "no path starts with"),
        ("{}", "nothing to match"),
    ] {
        let text = format!("version: 1\nrules:\n  - {{id: a, action: deny, match: {conditions}}}\n");
        let message = pack::parse(&text).err().expect(conditions).to_string();
        assert!(message.starts_with("line 3: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn a_second_document_is_not_dropped() {
    assert!(pack::parse(&format!("{PACK}---\n{PACK}")).is_err());
}

#[test]
fn a_hidden_rule_is_pointed_out() {
    let text = format!("{PACK}  - {{id: late, match: {{command_regex: '^curl'}}, action: deny}}\n");
    assert_eq!(
        pack::parse(&text).unwrap().doubts,
        ["line 9: `late` comes after `fetch`, which decides the same calls first"]
    );
}
