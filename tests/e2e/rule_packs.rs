//! YAML rule packs, through the real hook and the real shell analysis.

use serde_json::json;

use crate::support::{Run, Scratch};

const PACK: &str = r"version: 1
rules:
  - id: seen
    match: { tool: shell, command_regex: '^deploy' }
    action: log
  - id: preview
    match: { command_regex: '^deploy --preview' }
    action: allow
  - id: no-deploy
    description: Deploys go through CI.
    match: { tool: Bash, command_regex: '^deploy\b' }
    action: deny
  - id: upload
    match: { command_regex: '^dump.*\| upload' }
    action: ask
  - id: old-tool
    match: { command_regex: '^oldtool' }
    action: warn
  - id: outside
    match: { tool: write_file, path_regex: '^\.\./' }
    action: deny
  - id: vendored
    match: { tool: '.*', path_regex: '^vendor/' }
    action: ask
";

fn with_pack(text: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("pack.yaml", text);
    scratch.configure("[rules]\npacks = [\"pack.yaml\"]\n");
    scratch
}

#[test]
fn each_command_gets_its_first_deciding_rule() {
    let scratch = with_pack(PACK);
    scratch.before_shell("ls && sudo /opt/deploy now").is("deny").says("Deploys go through CI.");
    scratch.before_shell("deploy --preview | cat").says_nothing();
    scratch.before_shell("deploy --preview; deploy").is("deny");
    scratch.before_shell("echo 'deploy now'").says_nothing();
    scratch.before_shell("dump all|upload").is("ask");
    scratch.before_shell("oldtool").is("pass").says("old-tool");
}

#[test]
fn paths_are_seen_from_the_project() {
    let scratch = with_pack(PACK);
    scratch.write("vendor/a.c", "");
    scratch.before_write("src/../../a.txt", "").is("deny").says("outside");
    scratch.before_write("src/a.txt", "").says_nothing();
    scratch.before_shell("cd vendor && cat a.c").is("ask");
    scratch.before_shell("echo 'see vendor/a.c'").says_nothing();
}

#[test]
fn the_audit_log_names_the_rule() {
    let scratch = with_pack(PACK);
    scratch.before_shell("deploy --preview");
    scratch.before_shell("deploy");
    let lines = scratch.audit();
    for (rule, decision) in [("preview", "allow"), ("no-deploy", "deny")] {
        assert!(lines.iter().any(|line| line["rule"] == rule && line["decision"] == decision), "{lines:?}");
    }
}

#[test]
fn allow_holds_only_in_its_own_pack() {
    let scratch = with_pack("version: 1\nrules: [{id: all, match: {tool: '.*'}, action: allow}]\n");
    scratch.write("second.yaml", PACK);
    scratch.configure("[rules]\npacks = [\"pack.yaml\", \"second.yaml\"]\n");
    scratch.before_shell("deploy").is("deny");
    scratch.before_shell("git stash clear").is("deny");
}

#[test]
fn a_profile_or_an_option_adds_a_pack() {
    let scratch = Scratch::new();
    scratch.write("pack.yaml", PACK);
    scratch.configure("[rules]\nci = [\"pack.yaml\"]\n");
    scratch.before_shell("deploy").says_nothing();
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "deploy" } });
    let event = scratch.payload("PreToolUse", call).to_string();
    Run::of(scratch.hook_command().args(["--rules", "pack.yaml"]), event.as_bytes()).is("deny");
    scratch.with_env("CI", "true").before_shell("deploy").is("deny");
}

#[test]
fn a_pack_saved_on_windows_gives_the_same_verdicts() {
    let scratch = with_pack(&format!("\u{feff}{}", PACK.replace('\n', "\r\n").replace("deny", "Deny")));
    scratch.before_shell("deploy").is("deny").says("no-deploy");
    scratch.before_shell("deploy --preview").says_nothing();
}

#[test]
fn a_broken_pack_names_its_line_and_still_lets_the_agent_read() {
    let scratch = with_pack(PACK);
    scratch.before_shell("ls").says_nothing();
    for (from, to, line) in [
        ("'^oldtool'", "'(oldtool'", "line 17"),
        ("description:", "descripton:", "line 10"),
        ("id: upload", "id: seen", "line 13"),
    ] {
        scratch.write("pack.yaml", PACK.replace(from, to));
        scratch.before_shell("ls").is("deny").says("pack.yaml").says(line);
        scratch.before("Read", json!({ "file_path": scratch.path("pack.yaml") })).is("pass").says(line);
    }
}

#[test]
fn a_rule_on_the_files_of_a_folder_covers_the_folder() {
    let scratch =
        with_pack("version: 1\nrules: [{ id: frozen, match: { path_regex: '^src/' }, action: deny }]\n");
    scratch.write("src/app.py", "");
    scratch.write("srcs/app.py", "");
    scratch.before_shell("mv src old").is("deny").says("frozen");
    scratch.before_shell("mv srcs old").is("pass");
}
