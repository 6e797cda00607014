//! The host's part in checks and the gate: touched files, the block count and the report.

mod old_failures;
mod sessions;
mod storing;

use serde_json::json;

use crate::support::Scratch;

/// Fails while any changed `.txt` file says BAD, and counts its runs.
const NO_BAD: &str = "[settings.commands.no-bad]\nrun = [\"./check.sh\", \"{files}\"]\nfiles = \"*.txt\"\non = [\"edit\", \"stop\"]\n";
const LISTS_CHANGES: &str = "[[check]]\nname = \"c\"\non = \"stop\"\nfiles = \"**/*.txt\"\n[defaults]\nattempt.action = \"changes\"\n";

fn gated() -> Scratch {
    let scratch = Scratch::initialised();
    scratch.write_executable("check.sh", "#!/bin/sh\necho >> runs.log\n! grep -Hn BAD \"$@\"\n");
    scratch.configure(NO_BAD);
    scratch.commit("Add the check");
    scratch.start_session();
    scratch
}

fn runs(scratch: &Scratch) -> usize {
    std::fs::read_to_string(scratch.path("runs.log")).unwrap_or_default().len()
}

fn listing() -> Scratch {
    let scratch = Scratch::initialised();
    scratch.add_probe("probe", LISTS_CHANGES);
    scratch.write("tenter.toml", "gate.max-blocks = 100\n");
    for name in ["a", "b", "c", "d"] {
        scratch.write(format!("{name}.txt"), format!("{name}1\n{name}2\n{name}3\n"));
    }
    scratch.commit("Add files");
    scratch
}

fn listed(text: &str) -> Vec<String> {
    text.lines()
        .filter_map(|line| Some(line.split_once("[probe] <")?.1.trim_end_matches('>').to_owned()))
        .collect()
}

fn touched(scratch: &Scratch) -> Vec<String> {
    listed(&scratch.stop().text())
}

#[test]
fn a_commands_output_reaches_the_agent_after_an_edit() {
    let scratch = gated();
    scratch.edit("docs/-a b.txt", "fine\nBAD\n").succeeds().is("block").says("docs/-a b.txt:2:BAD");
    scratch.edit("docs/-a b.txt", "fine\n").says_nothing();
    scratch.edit("other.md", "BAD\n").says_nothing();
    scratch.edit("../outside.txt", "BAD\n").says_nothing();
}

#[test]
fn a_missing_tool_is_told_after_each_unchecked_turn_and_is_no_pass() {
    let mut scratch = Scratch::initialised();
    scratch.configure("[settings.commands.x]\nrun = [\"no-such-linter\"]\non = [\"edit\", \"stop\"]\ninstall = \"Run the installer.\"\n");
    scratch.edit("a.txt", "").is("pass").says("`no-such-linter` is not installed").says("Run the installer.");
    scratch.edit("a.txt", "").says_nothing();
    scratch.stop().is("pass").says("is not installed");
    scratch.stop().says_nothing();
    scratch.edit("a.txt", "The next turn's").says_nothing();
    scratch.stop().is("pass").says("is not installed");
    assert_eq!(scratch.tenter(&["status", "--json"]).json()["last_gate"]["outcome"], "incomplete");
    scratch.tenter(&["gate"]).exits(1).says("is not installed");
    scratch.session = "another".into();
    scratch.stop().is("pass").says("is not installed");
}

#[test]
fn three_blocks_then_a_hand_back_then_a_reminder() {
    let scratch = gated();
    scratch.write("a.txt", "BAD\n");
    for attempt in 1..=3 {
        scratch.stop().succeeds().is("block").says(&format!("({attempt} of 3)")).says("a.txt:1:BAD");
        scratch.before_shell("ls");
    }
    let released = scratch.stop().is("pass").json();
    assert!(
        released["systemMessage"].as_str().unwrap().contains("a.txt:1:BAD")
            && released.get("hookSpecificOutput").is_none()
    );
    scratch.stop().is("pass").says("still fails");
    assert_eq!(runs(&scratch), 1);
    scratch.tenter(&["status"]).says("handed back").says("tenter gate --explain");

    scratch.write("a.txt", "BAD again\n");
    scratch.stop().is("block").says("(1 of 3)");
}

#[test]
fn a_pass_resets_the_count_and_is_remembered() {
    let mut scratch = gated();
    scratch.stop().says_nothing();
    assert_eq!(runs(&scratch), 0);
    scratch.write("a.txt", "BAD\n");
    scratch.stop().says("(1 of 3)");
    scratch.stop().says("(2 of 3)");
    scratch.write("a.txt", "fine\n");
    scratch.stop().says_nothing();
    scratch.stop().says_nothing();
    scratch.commit("The same files, committed");
    assert_eq!(runs(&scratch), 2);

    scratch.write("a.txt", "BAD\n");
    scratch.stop().says("(1 of 3)");
    scratch.session = "another".into();
    scratch.stop().says("(1 of 3)");
}

#[test]
fn stop_checks_hold_subagents_unless_they_opt_out() {
    let scratch = gated();
    scratch.write("a.txt", "BAD\n");
    let subagent_stops = || scratch.hook("SubagentStop", json!({ "agent_id": "a1" }));
    subagent_stops().is("block");
    scratch.stop().says("(1 of 3)");
    scratch.configure(&format!("{NO_BAD}subagents = false\n"));
    scratch.write("broken.py", "def (\n");
    subagent_stops().says_nothing();
}

#[test]
fn a_timeout_is_reported_and_holds_nothing() {
    let scratch = Scratch::initialised();
    scratch.configure("[settings.commands.slow]\nrun = [\"sleep\", \"300\"]\non = \"stop\"\ntimeout = 1\n");
    scratch.stop().is("pass").says("`sleep` timed out after 1 s");
}

#[test]
fn independent_checks_run_side_by_side() {
    let scratch = Scratch::initialised();
    // Each waits for the other, so in turn they would time out.
    scratch.write_executable("meet.sh", "#!/bin/sh\ntouch $1\nwhile [ ! -e $2 ]; do sleep 0.01; done\n");
    let entry = |own, other| {
        format!("[settings.commands.{own}]\nrun = [\"./meet.sh\", \"{own}\", \"{other}\"]\ntimeout = 20\n")
    };
    scratch.configure(&(entry("left", "right") + &entry("right", "left")));
    scratch.edit("a.txt", "").says_nothing();
    assert!(scratch.path("left").exists());
}

#[test]
fn a_long_report_is_cut_and_points_to_the_rest() {
    let scratch = listing();
    scratch.start_session();
    (0..30).for_each(|index| scratch.write(format!("new/{index:02}.txt"), "x\n"));
    let reason = |scratch: &Scratch| scratch.stop().json()["reason"].as_str().unwrap().to_owned();
    let report = reason(&scratch);
    assert!(listed(&report).len() == 10 && report.contains("and 20 more findings"), "{report}");
    assert_eq!(listed(&scratch.read(report.rsplit_once("is in ").unwrap().1)).len(), 30);
    assert_eq!(listed(&scratch.tenter(&["gate", "--explain"]).exits(1).stdout).len(), 30);

    let noisy = |name| {
        format!(
            "[settings.commands.{name}]\nrun = [\"sh\", \"-c\", \"seq 5000; echo the summary; exit 1\"]\non = \"stop\"\nold-failures = \"hold\"\n"
        )
    };
    scratch.configure(&(noisy("one") + &noisy("two")));
    let report = reason(&scratch);
    assert!(
        (3000..=4000).contains(&report.chars().count()) && report.matches("the summary").count() == 2,
        "{report}"
    );
    assert_eq!(listed(&report).len(), 10);
}

#[test]
fn touched_is_the_agents_work_and_not_the_users() {
    let scratch = listing();
    scratch.write("a.txt", "a1\nthe user's\na3\n");
    scratch.write("b.txt", "b1\nthe user's\nb3\n");
    scratch.write("users.txt", "untracked\n");
    scratch.start_session();
    scratch.stop().says_nothing();

    scratch.write("b.txt", "b1\nthe user's\nb3\nthe agent's\n");
    scratch.write("sub/new.txt", "1\n2\n");
    std::fs::remove_file(scratch.path("d.txt")).unwrap();
    let expected = ["b.txt 4-4", "d.txt deleted", "sub/new.txt 1-2"];
    assert_eq!(touched(&scratch), expected);
    scratch.hook("SessionStart", json!({ "source": "compact" }));
    scratch.git(&["stash", "-u"]);
    scratch.git(&["stash", "pop"]);
    assert_eq!(touched(&scratch), expected);
    scratch.commit("The agent commits everything");
    assert_eq!(touched(&scratch), expected);
}

#[test]
fn touched_leaves_out_pulls_and_switches() {
    let scratch = listing();
    scratch.git(&["switch", "-q", "-c", "other"]);
    scratch.write("d.txt", "on another branch\n");
    scratch.commit("Other");
    scratch.git(&["switch", "-q", "main"]);
    scratch.git(&["clone", "-q", ".", "../upstream"]);
    scratch.start_session();

    scratch.git(&["switch", "-q", "other"]);
    scratch.stop().says_nothing();
    scratch.git(&["switch", "-q", "main"]);
    scratch.write("a.txt", "a1\nchanged\na3\n");
    scratch.commit("The agent's");
    for (file, mode) in [("b.txt", "--rebase"), ("c.txt", "--no-rebase")] {
        scratch.write(format!("../upstream/{file}"), "a colleague's\n");
        scratch.git(&["-C", "../upstream", "commit", "-qam", "Upstream"]);
        scratch.git(&["pull", "-q", "--no-edit", mode, "../upstream", "main"]);
        assert_eq!(touched(&scratch), ["a.txt 2-2"]);
    }
    scratch.git(&["switch", "-q", "other"]);
    scratch.stop().says_nothing();
}

#[test]
fn touched_leaves_out_the_checks_own_output() {
    let scratch = listing();
    scratch.configure(
        "[settings.commands.x]\nrun = [\"sh\", \"-c\", \"date +%N > coverage.txt\"]\non = \"stop\"\n",
    );
    scratch.start_session();
    scratch.write("a.txt", "changed\n");
    for _ in 0..3 {
        assert_eq!(touched(&scratch), ["a.txt 1-1"]);
    }
    assert!(scratch.path("coverage.txt").exists());
}

#[test]
fn touched_works_before_the_first_commit_and_outside_git() {
    let mut scratch = listing();
    for in_git in [true, false] {
        std::fs::remove_dir_all(scratch.path(".git")).unwrap();
        if in_git {
            scratch.git(&["init", "-q"]);
        }
        scratch.session = format!("in git: {in_git}");
        scratch.start_session();
        scratch.stop().says_nothing();
        scratch.write("a.txt", format!("a1\na2\n{in_git}\n"));
        assert_eq!(touched(&scratch), ["a.txt 3-3"]);
        if in_git {
            scratch.commit("The first");
            assert_eq!(touched(&scratch), ["a.txt 3-3"]);
        }
    }
}

#[test]
fn the_terminal_gate_chooses_its_files() {
    let scratch = listing();
    scratch.tenter(&["gate"]).succeeds().says("nothing to check");
    scratch.git(&["switch", "-q", "-c", "topic"]);
    scratch.write("a.txt", "a1\ncommitted\na3\n");
    scratch.git(&["mv", "d.txt", "moved.txt"]);
    scratch.commit("Topic");
    scratch.write("b.txt", "staged\n");
    scratch.git(&["add", "b.txt"]);
    scratch.write("new.txt", "untracked\n");

    let files =
        |arguments: &[&str]| listed(&scratch.tenter(&[&["gate"], arguments].concat()).exits(1).stdout);
    assert_eq!(files(&[]), ["b.txt 1-1", "new.txt 1-1"]);
    assert_eq!(files(&["--staged"]), ["b.txt 1-1"]);
    assert_eq!(
        files(&["--base", "main"]),
        ["a.txt 2-2", "b.txt 1-1", "d.txt deleted", "moved.txt", "new.txt 1-1"]
    );
    assert_eq!(files(&["--all"]), ["a.txt 1-3", "b.txt 1-1", "c.txt 1-3", "moved.txt 1-3", "new.txt 1-1"]);
    let report = scratch.tenter(&["gate", "--staged", "--json"]).exits(1).json();
    assert_eq!(
        (&report["outcome"], &report["checks"][1]["findings"][0]["level"]),
        (&json!("fail"), &json!("error"))
    );
    scratch.tenter(&["gate", "--base", "nowhere"]).exits(1).says("no revision `nowhere`");
    scratch.tenter(&["gate", "--all", "--staged"]).exits(2);
}

#[test]
fn the_gate_works_as_a_pre_commit_hook() {
    let scratch = gated();
    scratch.write_executable(".git/hooks/pre-commit", "#!/bin/sh\nexec tenter gate --staged\n");
    scratch.write("a.txt", "BAD\n");
    scratch.git(&["add", "a.txt"]);
    scratch.run("git", &["commit", "-m", "Bad"]).exits(1).says("a.txt:1:BAD");
    scratch.write("a.txt", "fine\n");
    scratch.git(&["commit", "-am", "Fine"]);
}

#[test]
fn status_says_what_is_on_and_what_to_do_next() {
    let scratch = Scratch::new();
    scratch.tenter(&["status"]).succeeds().says("Next:      Run `tenter init`");
    scratch.tenter(&["init", "--yes", "--preset", "strict"]).succeeds();
    let status = scratch.tenter(&["status"]).succeeds().says("Claude Code").says("guards").says("strict");
    assert!(status.stdout.lines().count() < 15);
    scratch.write("tenter.toml", NO_BAD);
    scratch.tenter(&["status"]).says("your approval for commands").says("Next:      Run `tenter trust`");
}
