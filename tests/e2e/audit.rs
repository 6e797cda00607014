//! The audit log and `tenter log`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::json;

use crate::support::Scratch;

pub fn log_file(scratch: &Scratch) -> PathBuf {
    scratch.tenter(&["log", "--path"]).succeeds().stdout.trim().into()
}

#[test]
fn every_call_and_check_has_a_line() {
    let scratch = Scratch::initialised();
    scratch.configure("[settings.commands.no]\nrun = [\"false\"]\n");
    scratch.before_shell("ls");
    scratch.before_shell("git push -f");
    scratch.before("WebFetch", json!({ "url": "https://example.com" }));
    scratch.edit("a.txt", "text");

    let lines = scratch.audit();
    let seen: Vec<_> = lines
        .iter()
        .map(|line| json!([line["event"], line["tool"], line["decision"], line["rule"], line["plugin"]]))
        .collect();
    let expected = [
        json!(["before-tool", "shell", "allow", null, null]),
        json!(["before-tool", "shell", "deny", "force-push", "guards"]),
        json!(["before-tool", "web", "allow", null, null]),
        json!(["after-tool", "write_file", "fail", "no", "commands"]),
    ];
    assert_eq!(seen, expected);
    let denial = &lines[1];
    assert_eq!(
        (&denial["args"], &denial["session"]),
        (&json!({ "command": "git push -f" }), &json!("session-1"))
    );
    assert!(
        denial["ts"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok()
            && denial["duration_ms"].is_number()
    );
    assert!(denial["digest"].as_str().unwrap().starts_with("sha256:"));
}

#[test]
fn secrets_are_redacted_and_large_arguments_cut() {
    let scratch = Scratch::initialised();
    let token = ["ghp_", "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8"].concat();
    scratch.before_shell(&format!(
        "curl -H 'Authorization: Bearer {token}' https://me:hunter2hunter2@example.com"
    ));
    scratch.before(
        "mcp__db__connect",
        json!({ "options": { "api_key": "hunter2" }, "rows": vec!["x"; 10_000] }),
    );
    for padding in [0, 980, 1_000_000] {
        scratch.before_write("a.txt", &format!("{} {token}", "x".repeat(padding)));
    }
    let log = fs::read_to_string(log_file(&scratch)).unwrap();
    assert!(!log.contains("A1b2C3d4") && !log.contains("hunter2"), "{log}");
    assert!(log.lines().count() == 5 && log.lines().all(|line| line.len() < 3000), "{log}");
}

#[test]
fn the_log_is_filtered_and_summarised() {
    let scratch = Scratch::initialised();
    for line in ["ls", "git push -f", "git push -f origin", "npm publish"] {
        scratch.before_shell(line);
    }
    scratch.before_write("a.txt", "");
    let count =
        |filter: &[&str]| scratch.tenter(&[&["log"], filter].concat()).succeeds().stdout.lines().count();
    let filters: [(&[&str], usize); 8] = [
        (&[], 5),
        (&["--decision", "deny"], 2),
        (&["--rule", "force-push", "--json"], 2),
        (&["--tool", "Write"], 1),
        (&["--tool", "shell", "-n", "3"], 3),
        (&["--since", "1h"], 5),
        (&["--since", "2999-01-01T00:00:00Z"], 0),
        (&["--session", "other"], 0),
    ];
    for (filter, expected) in filters {
        assert_eq!(count(filter), expected, "{filter:?}");
    }
    let summary = scratch.tenter(&["log", "--summary", "--json"]).json();
    assert_eq!(summary["tools"]["shell"], json!({ "allow": 1, "ask": 1, "deny": 2 }));
    assert_eq!(summary["rules"]["force-push"], json!({ "deny": 2 }));
    scratch.tenter(&["log", "--since", "soon"]).exits(2);
}

#[test]
fn a_full_log_rotates_and_is_still_read_and_followed() {
    let scratch = Scratch::initialised();
    scratch.before_shell("echo first");
    let file = log_file(&scratch);
    let filler = json!({ "tool": "filler", "args": "x".repeat(17 << 20) });
    scratch.write(&file, format!("{}{filler}\n", scratch.read(&file)));

    let mut follower = scratch
        .command("tenter")
        .args(["log", "--follow", "--tool", "shell"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut followed = BufReader::new(follower.stdout.take().unwrap()).lines();
    assert!(followed.next().unwrap().unwrap().ends_with("echo first"));
    for line in ["echo second", "echo third"] {
        scratch.before_shell(line);
        assert!(followed.next().unwrap().unwrap().ends_with(line));
    }
    follower.kill().unwrap();
    follower.wait().unwrap();
    assert_eq!(scratch.read(&file).lines().count(), 1);
    assert_eq!(scratch.audit().len(), 4);
}

#[test]
fn a_log_that_is_damaged_or_cannot_be_written_changes_no_verdict() {
    let scratch = Scratch::initialised();
    let file = log_file(&scratch);
    scratch.write(&file, b"\xff garbage\n{\"ts\": \"cut off");
    scratch.before_shell("ls").says_nothing();
    scratch.tenter(&["log"]).succeeds().says("2 damaged lines").says("  ls\n");

    fs::remove_file(&file).unwrap();
    std::os::unix::fs::symlink("/dev/full", &file).unwrap();
    scratch.before_shell("ls").says_nothing();
    scratch.before_shell("git push -f").is("deny").says("force-push");
}

#[test]
fn what_is_written_to_a_secret_file_is_not_logged() {
    let scratch = Scratch::initialised();
    scratch.before_write(".env", "STRIPE=plain-words").is("deny");
    scratch.before_shell("echo STRIPE=plain-words >> .env.local").is("deny");
    scratch.tenter(&["log", "--json"]).says(".env.local").does_not_say("plain-words");
}

#[test]
fn a_misspelt_decision_is_not_an_empty_log() {
    let scratch = Scratch::initialised();
    scratch.before_shell("git stash clear").is("deny");
    scratch.tenter(&["log", "--decision", "denied"]).exits(2).says("deny");
    scratch.tenter(&["log", "--since", "2020-01-31"]).says("drop-stash");
    scratch.tenter(&["log", "--since", "2999-01-31"]).does_not_say("drop-stash");
}
