//! Verdicts that depend on more of a repository than a case file can set up.

use crate::support::Scratch;

#[test]
fn a_branch_may_go_if_its_commits_are_elsewhere() {
    let scratch = Scratch::initialised();
    scratch.git(&["branch", "merged"]);
    scratch.git(&["switch", "-qc", "ahead"]);
    scratch.commit("Only here");
    scratch.git(&["branch", "twin"]);
    scratch.before_shell("git reset --hard main").says_nothing();
    scratch.git(&["switch", "-q", "main"]);
    scratch.before_shell("git branch -D merged ahead").says_nothing();
    scratch.before_shell("git branch -D ahead twin").is("ask");
    scratch.before_shell("git branch -D ahead && git branch -D twin").is("ask");
    scratch.git(&["branch", "-D", "twin"]);
    scratch.before_shell("git branch -D ahead").is("ask");
    scratch.before_shell("git switch ahead && git reset --hard main").is("deny").says("leave behind commits");
}

#[test]
fn the_remotes_own_default_branch_and_tags_stay_denied() {
    let scratch = Scratch::initialised();
    scratch.git(&["update-ref", "refs/remotes/origin/stable", "HEAD"]);
    scratch.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable"]);
    scratch.git(&["tag", "nightly"]);
    for (name, decision) in [("stable", "deny"), ("nightly", "deny"), ("topic", "ask")] {
        scratch.before_shell(&format!("git push origin --delete {name}")).is(decision).says("delete-push");
    }
}

#[test]
fn work_that_git_status_would_not_show_still_counts() {
    let scratch = Scratch::initialised();
    scratch.write("a.txt", "1\n");
    scratch.write("gone.txt", "1\n");
    scratch.commit("Add");
    scratch.git(&["branch", "before"]);
    scratch.git(&["rm", "-q", "gone.txt"]);
    scratch.commit("Remove");
    scratch.before_shell("git checkout -f before").says_nothing();
    scratch.write("gone.txt", "untracked, and in the way\n");
    scratch.before_shell("git checkout -f before").is("deny");
    scratch.before_shell("git checkout before -- .").is("deny");

    scratch.write("a.txt", "2\n");
    scratch.git(&["add", "a.txt"]);
    scratch.before_shell("git restore a.txt").says_nothing();
    scratch.before_shell("git checkout HEAD a.txt").is("deny").says("such as a.txt");
    scratch.before_shell("git reset && git checkout .").is("deny");
    scratch.before_shell("git restore --staged a.txt && git restore a.txt").is("deny");
    scratch.git(&["commit", "-qm", "Change"]);
    scratch.git(&["update-index", "--assume-unchanged", "a.txt"]);
    scratch.write("a.txt", "3\n");
    scratch.before_shell("git restore a.txt").is("deny");
}

#[test]
fn a_worktree_in_a_temp_folder_is_no_throwaway() {
    let (scratch, temp) = (Scratch::initialised(), tempfile::tempdir().unwrap());
    let worktree = temp.path().join("linked").display().to_string();
    scratch.git(&["worktree", "add", "-q", "--detach", &worktree]);
    scratch.before_shell(&format!("cd {worktree} && git stash clear")).is("deny");
    scratch.git(&["worktree", "add", "-q", "--detach", "../beside"]);
    scratch.before_shell("git worktree remove --force ../beside").says_nothing();
    scratch.write("../beside/notes.md", "");
    scratch.before_shell("git worktree remove --force ../beside").is("deny");
}

#[test]
fn a_script_in_a_temp_folder_is_opened_and_named() {
    let (scratch, temp) = (Scratch::initialised(), tempfile::tempdir().unwrap());
    let script = temp.path().join("tidy.sh");
    scratch.write(&script, "#!/bin/sh\nrm -rf \"$1\"\n");
    scratch.before_shell(&format!("{} build", script.display())).says_nothing();
    scratch
        .before_shell(&format!("{} ~/Documents", script.display()))
        .is("deny")
        .says("tidy.sh: This recursively");
}
