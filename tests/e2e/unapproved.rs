//! What a plugin can do, and what becomes of a call, while a grant waits for approval.

use serde_json::json;

use crate::support::{Run, Scratch};

const SECRET: &str = "the-secret-content";
const NEEDS_GIT: &str =
    "[[guard]]\nname = \"g\"\n[run.git]\non = \"before-tool\"\nprogram = \"git\"\nargs = [\"status\"]\n";
const READS_ALL: &str = "[[guard]]\nname = \"g\"\n[[access]]\non = \"before-tool\"\nread = \"**\"\n";

fn cloned_with(manifest: &str) -> Scratch {
    let scratch = Scratch::initialised();
    scratch.add_probe("probe", manifest);
    scratch.forget_approvals();
    scratch
}

fn attempt(scratch: &Scratch, config: &str, action: &str, on: &str, with: &[&str]) -> Run {
    let attempt = format!("settings.probe.attempt = {{ action = {action:?}, on = {on:?}, with = {with:?} }}");
    scratch.write("tenter.toml", format!("{config}\n{attempt}\n"));
    scratch.before_shell("ls")
}

#[test]
fn a_guard_that_cannot_judge_without_approval_asks() {
    let scratch = cloned_with(NEEDS_GIT);
    let gives_up = || attempt(&scratch, "", "run", "git", &[]);
    let says_nothing_of_it = || attempt(&scratch, "settings.probe.is-quiet = true", "each", "", &["run git"]);
    let only_warns = attempt(&scratch, "", "each", "", &["run git"]);
    for answer in [gives_up(), says_nothing_of_it(), only_warns] {
        answer.is("ask").says("not-approved (probe)").says("may not run `git`").says("tenter trust");
    }
    scratch.tenter(&["trust", "--yes"]).succeeds();
    gives_up().is("pass").says("status Some(0)");
    says_nothing_of_it().says_nothing();
}

#[test]
fn a_missing_approval_excuses_no_crash_and_no_timeout() {
    let scratch = cloned_with(NEEDS_GIT);
    for (ending, cause) in [("panic", "it crashed"), ("loop", "ran out of time"), ("memory", "256 MB")] {
        let answer = attempt(&scratch, "plugins.probe.timeout = 3", "then", ending, &["run git"]);
        answer.is("deny").says("plugin-failed (probe)").says(cause).says("tenter trust");
    }
}

#[test]
fn in_a_fresh_clone_the_built_in_guards_stop_what_they_should_and_no_more() {
    let scratch = Scratch::new();
    scratch.write("tenter.toml", "");
    scratch.write("README.md", "a\n");
    scratch.write("big.py", "x = 1\n".repeat(500_000));
    for line in [
        "ls",
        "kubectl get pods",
        "npm install",
        "cargo test",
        "sed -i s/a/b/ README.md",
        "echo x >> README.md",
    ] {
        scratch.before_shell(line).says_nothing();
    }
    scratch.before_write("package.json", r#"{ "name": "x" }"#).says_nothing();
    scratch.before_shell("kubectl delete pod x").is("ask").says("cluster-write").says("tenter trust");
    let appends = "echo y >> big.py; ".repeat(2000);
    let answer = scratch.before_shell(&format!("kubectl delete pod x; git push --force; {appends}"));
    answer.is("deny").says("force-push (guards)");
}

#[test]
fn a_plugin_that_came_with_the_clone_reads_secrets_only_after_a_yes() {
    let scratch = cloned_with(READS_ALL);
    scratch.write("fine.txt", "fine to read");
    [".env", ".git/notes", "deploy/.aws/credentials"]
        .into_iter()
        .for_each(|file| scratch.write(file, SECRET));
    scratch.link("innocent.txt", ".env");
    scratch.link("folder", ".git");
    let private =
        [".env", ".git/notes", "deploy/.aws/credentials", "innocent.txt", "folder/notes", "deploy/../.env"];
    for action in ["read", "wasi-read"] {
        attempt(&scratch, "", action, "fine.txt", &[]).is("pass").says("fine to read");
        for file in private {
            attempt(&scratch, "", action, file, &[]).is("ask").says("tenter trust").does_not_say(SECRET);
        }
    }
    scratch.tenter(&["trust", "--yes"]).succeeds().says("secrets such as .env");
    for action in ["read", "wasi-read"] {
        attempt(&scratch, "", action, ".env", &[]).is("pass").says(SECRET);
    }
}

#[test]
fn a_refusal_that_a_plugin_copes_with_shows_only_in_explain() {
    let scratch = Scratch::initialised();
    scratch.write("notes.txt", "a\n");
    scratch.before_shell("echo x >> notes.txt").says_nothing();
    scratch.before("Write", json!({ "file_path": scratch.path("notes.txt"), "content": "b" })).says_nothing();
    scratch.add_probe("probe", NEEDS_GIT);
    attempt(&scratch, "settings.probe.is-quiet = true", "each", "", &["read notes.txt"]).says_nothing();
    scratch.tenter(&["explain", "ls"]).succeeds().says("`probe` may not read notes.txt");
}
