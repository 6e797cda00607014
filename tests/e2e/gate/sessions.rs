//! Only this session's work counts, and all of it does.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::{gated, listing, touched};
use crate::support::Scratch;

/// In a turn that has begun.
fn working() -> Scratch {
    let scratch = listing();
    scratch.start_session();
    scratch.prompt("Go.");
    scratch
}

#[test]
fn the_users_edits_between_turns_do_not_count() {
    let scratch = gated();
    scratch.prompt("First.");
    scratch.edit("a.txt", "fine\n");
    scratch.stop().says_nothing();
    scratch.write("a.txt", "BAD, by the user\n");
    scratch.write("b.txt", "BAD, by the user\n");
    scratch.prompt("Second.");
    scratch.in_shell_call(|| scratch.write("c.txt", "fine\n"));
    scratch.stop().says_nothing();

    scratch.prompt("Third.");
    scratch.in_shell_call(|| scratch.write("a.txt", "BAD, by the user\nBAD, by the agent\n"));
    scratch.stop().is("block").says("by the agent").does_not_say("by the user");
}

#[test]
fn nor_do_those_after_an_interruption() {
    let scratch = working();
    scratch.in_shell_call(|| scratch.write("a.txt", "the agent's\n"));
    std::thread::sleep(std::time::Duration::from_millis(50));
    scratch.write("b.txt", "the user's\n");
    scratch.prompt("Go on.");
    assert_eq!(touched(&scratch), ["a.txt 1-1"]);
}

#[test]
fn a_session_that_only_reads_is_never_held() {
    let scratch = working();
    for line in
        ["git log -3", "rg -n total src | head", "sed -n 1,20p a.txt", "cd src && find . -name '*.txt'"]
    {
        scratch.before_shell(line);
    }
    scratch.write("a.txt", "someone else's\n");
    scratch.stop().says_nothing();
}

#[test]
fn each_of_two_sessions_answers_for_its_own_changes() {
    let mut scratch = working();
    scratch.session = "second".into();
    scratch.prompt("Go.");
    for (session, edited, by_shell) in [("session-1", "a.txt", "b.txt"), ("second", "c.txt", "d.txt")] {
        scratch.session = session.into();
        scratch.before_write(edited, "edited\n");
        scratch.edit(edited, "edited\n");
        scratch.in_shell_call(|| scratch.write(by_shell, "written\n"));
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    assert_eq!(touched(&scratch), ["c.txt 1-1", "d.txt 1-1"]);
    scratch.session = "session-1".into();
    assert_eq!(touched(&scratch), ["a.txt 1-1", "b.txt 1-1"]);
}

#[test]
fn rewritten_commits_count_on_a_new_branch() {
    for rewrite in [["commit", "--amend", "-qm", "Again"].as_slice(), &["rebase", "-q", "other"]] {
        let scratch = listing();
        scratch.git(&["switch", "-qc", "other"]);
        scratch.write("a.txt", "theirs\na1\na2\na3\n");
        scratch.commit("Theirs");
        scratch.git(&["switch", "-q", "main"]);
        scratch.prompt("Go.");
        scratch.in_shell_call(|| {
            scratch.write("a.txt", "a1\na2\na3\nthe agent's\n");
            scratch.commit("The agent's");
            scratch.git(rewrite);
            scratch.git(&["checkout", "-qb", "topic"]);
        });
        let line = scratch.read("a.txt").lines().count();
        assert_eq!(touched(&scratch), [format!("a.txt {line}-{line}")]);
    }
}

#[test]
fn work_on_a_branch_counts_once_it_is_merged_back() {
    let scratch = working();
    scratch.in_shell_call(|| {
        scratch.git(&["switch", "-qc", "topic"]);
        scratch.write("a.txt", "a1\nchanged\na3\n");
        scratch.commit("The agent's");
        scratch.git(&["switch", "-q", "main"]);
        scratch.git(&["merge", "-q", "--no-ff", "--no-edit", "topic"]);
    });
    assert_eq!(touched(&scratch), ["a.txt 2-2"]);
}

#[test]
fn work_in_another_worktree_counts_if_it_is_from_this_turn() {
    let in_an_hour = jiff::Timestamp::now().as_second() + 3600;
    for (date, expected) in [(in_an_hour, ["a.txt 2-2"].as_slice()), (in_an_hour - 7200, &[])] {
        let scratch = working().with_env("GIT_AUTHOR_DATE", format!("{date} +0000"));
        scratch.in_shell_call(|| {
            scratch.git(&["worktree", "add", "-q", "../aside", "-b", "topic"]);
            scratch.write("../aside/a.txt", "a1\nchanged\na3\n");
            scratch.git(&["-C", "../aside", "commit", "-qam", "Aside"]);
            scratch.git(&["merge", "-q", "topic"]);
        });
        assert_eq!(touched(&scratch), expected);
    }
}

#[test]
fn a_conflicts_resolution_counts_and_the_rest_of_the_merge_does_not() {
    let endings = [
        ("merge", ["commit", "--no-edit"].as_slice()),
        ("merge", &["status"]),
        ("rebase", &["rebase", "--continue"]),
    ];
    for (command, ending) in endings {
        let scratch = listing().with_env("GIT_EDITOR", "true");
        scratch.git(&["switch", "-qc", "other"]);
        scratch.write("a.txt", "a1\ntheirs\na3\n");
        scratch.write("b.txt", "theirs\n");
        scratch.commit("Theirs");
        scratch.git(&["switch", "-q", "main"]);
        scratch.write("a.txt", "a1\nours\na3\n");
        scratch.commit("Ours");
        scratch.prompt("Go.");
        scratch.in_shell_call(|| {
            scratch.run("git", &[command, "other"]).exits(1);
            scratch.write("a.txt", "a1\nours\ntheirs\nnew\na3\n");
            scratch.git(&["add", "a.txt"]);
            scratch.git(ending);
        });
        assert_eq!(touched(&scratch), ["a.txt 4-4"], "{command} {ending:?}");
    }
}

#[test]
fn commits_count_after_the_clock_steps_back() {
    let scratch = working().with_env("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z");
    scratch.in_shell_call(|| {
        scratch.write("a.txt", "a1\nchanged\na3\n");
        scratch.commit("In the past");
    });
    assert_eq!(touched(&scratch), ["a.txt 2-2"]);
}

#[test]
fn files_that_git_is_told_to_overlook_count() {
    let scratch = working();
    scratch.in_shell_call(|| {
        for (flag, file) in [("--assume-unchanged", "a.txt"), ("--skip-worktree", "b.txt")] {
            scratch.git(&["update-index", flag, file]);
            scratch.write(file, "hidden\n");
        }
        scratch.git(&["update-index", "--assume-unchanged", "c.txt"]);
    });
    assert_eq!(touched(&scratch), ["a.txt 1-1", "b.txt 1-1"]);
}

#[test]
fn files_in_a_submodule_and_a_nested_repository_count() {
    let scratch = listing();
    scratch.git(&["clone", "-q", ".", "../library"]);
    scratch.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "module"]);
    scratch.commit("Add a submodule");
    scratch.git(&["clone", "-q", "../library", "nested"]);
    scratch.write("nested/d.txt", "the user's\n");
    scratch.prompt("Go.");
    scratch.in_shell_call(|| {
        scratch.write("module/a.txt", "a1\nchanged\na3\n");
        scratch.git(&["-C", "module", "commit", "-qam", "The agent's"]);
        scratch.write("nested/b.txt", "b1\nb2\nchanged\n");
        scratch.git(&["clone", "-q", "../library", "only-cloned"]);
    });
    assert_eq!(touched(&scratch), ["module/a.txt 2-2", "nested/b.txt 3-3"]);
}

#[test]
fn a_file_with_a_latin_1_name_is_checked() {
    let scratch = gated();
    scratch.write(OsStr::from_bytes(b"caf\xe9.txt"), "BAD\n");
    scratch.stop().is("block").says("caf\u{fffd}.txt:1:BAD");
}

#[test]
fn an_edit_while_the_gate_runs_is_checked_next() {
    let scratch = gated();
    let edits_once = "#!/bin/sh\n! grep -Hn BAD \"$@\" || exit 1\n[ -e done.log ] || echo BAD | tee a.txt >b.txt\ntouch done.log\n";
    scratch.write_executable("check.sh", edits_once);
    scratch.write("b.txt", "fine\n");
    scratch.commit("Stand in for a subagent that edits meanwhile");
    scratch.prompt("Go.");
    scratch.in_shell_call(|| scratch.write("a.txt", "fine\n"));
    scratch.stop().is("pass");
    scratch.stop().is("block").says("a.txt:1:BAD").says("b.txt:1:BAD");
}

#[test]
fn work_in_a_worktree_that_the_session_made_counts() {
    let scratch = working();
    let worktree = scratch.outside("worktree");
    scratch.in_shell_call(|| {
        scratch.git(&["worktree", "add", "-q", "../worktree"]);
        scratch.write(worktree.join("a.txt"), "a1\nchanged\na3\n");
        scratch.git(&["-C", "../worktree", "commit", "-qam", "The agent's"]);
    });
    let answer = scratch.hook("Stop", serde_json::json!({ "cwd": worktree }));
    assert_eq!(super::listed(&answer.text()), ["a.txt 2-2"]);
}

#[test]
fn a_file_that_was_moved_without_git_has_only_its_changed_lines() {
    let scratch = working();
    scratch.in_shell_call(|| {
        std::fs::remove_file(scratch.path("a.txt")).unwrap();
        scratch.write("sub/moved.txt", "a1\na2\nchanged\n");
    });
    assert_eq!(touched(&scratch), ["a.txt deleted", "sub/moved.txt 3-3"]);
}

#[test]
fn a_checkout_that_git_refuses_is_named_and_holds_nothing() {
    let scratch = gated();
    scratch.write("a.txt", "BAD\n");
    // Only root can give a folder away, so git is told to take it for another user's.
    let git = scratch.run("sh", &["-c", "command -v git"]).stdout;
    let wrapper = format!("#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec {} \"$@\"\n", git.trim());
    scratch.write_executable("../bin/git", &wrapper);
    let path = format!("{}:{}", scratch.outside("bin").display(), scratch.env["PATH"].display());
    let scratch = scratch.with_env("PATH", path);
    scratch.stop().is("pass").says("this turn was not checked").says("safe.directory");
    scratch.tenter(&["doctor"]).exits(1).says("safe.directory");
    scratch.tenter(&["gate"]).exits(1).says("safe.directory");
}

#[test]
fn a_call_that_the_user_refused_claims_nothing_later() {
    let mut scratch = working();
    scratch.before_write("a.txt", "refused\n");
    scratch.before_shell("./refused.sh");
    std::thread::sleep(std::time::Duration::from_millis(2100));
    scratch.session = "second".into();
    scratch.prompt("Go.");
    scratch.in_shell_call(|| scratch.write("a.txt", "the second session's\n"));
    assert_eq!(touched(&scratch), ["a.txt 1-1"]);

    scratch.session = "session-1".into();
    scratch.write("b.txt", "the user's\n");
    scratch.prompt("Why?");
    scratch.stop().says_nothing();
}

#[test]
fn calls_that_cannot_be_noted_count_all_the_same() {
    let scratch = working();
    let projects = scratch.home.join(".local/state/tenter/projects");
    let calls = std::fs::read_dir(projects).unwrap().next().unwrap().unwrap().path().join("calls-1");
    std::fs::remove_dir_all(&calls).unwrap();
    scratch.write(calls, "in the way");
    scratch.in_shell_call(|| scratch.write("a.txt", "changed\n"));
    assert_eq!(touched(&scratch), ["a.txt 1-1"]);
}
