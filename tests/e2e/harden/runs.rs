//! What does not depend on the language: options, the choice of lines, the budget and kills.

use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::{
    PYTHON_CODE, PYTHON_EMPTY_TEST, PYTHON_REAL_TEST, assert_not_scored, contents, harden, python_project,
    report,
};
use crate::support::{Scratch, have};

#[test]
fn wrong_usage_exits_2() {
    let scratch = Scratch::initialised();
    scratch.tenter(&["harden", "--help"]).succeeds().says("--min-score PERCENT");
    scratch.tenter(&["harden", "--fast"]).exits(2).says("`--fast` is not an option");
    scratch.tenter(&["harden", "--budget", "soon"]).exits(2).says("--budget takes a whole number");
    scratch.tenter(&["harden", "--base", "no-such-branch"]).exits(2).says("no-such-branch");
}

#[test]
fn base_takes_committed_work_and_leaves_older_lines() {
    if !have(&["python"]) {
        return;
    }
    let scratch = python_project(PYTHON_EMPTY_TEST);
    scratch.commit("Old code");
    scratch.git(&["checkout", "-q", "-b", "feature"]);
    scratch.write("age.py", format!("{PYTHON_CODE}def is_known():\n    return True\n"));
    scratch.commit("New code");

    harden(&scratch, &[]).succeeds().says("give --base REF").says("no mutant was scored");
    let survivor = json!({ "file": "age.py", "line": 4, "change": "replace `True` with `False`" });
    assert_eq!(report(&scratch, &["--base", "main"], 1)["survivors"], json!([survivor]));
}

#[test]
fn settings_give_the_defaults_and_options_win() {
    if !have(&["python"]) {
        return;
    }
    let scratch = python_project("from age import is_adult\ndef test_age():\n    assert is_adult(30)\n");
    scratch.write("tools/script.py", PYTHON_CODE);
    scratch.configure("[settings.harden]\nmin-score = 50\nexclude = [\"tools/**\"]\n");
    harden(&scratch, &[]).succeeds().says("Passed: score 50 (minimum 50), 2 of 4 mutants caught");
    harden(&scratch, &["--min-score=51"]).exits(1).says("Failed: score 50 (minimum 51)");
}

#[test]
fn the_copy_keeps_modes_and_takes_the_ignored_folders_that_it_is_told_to() {
    if !have(&["python"]) {
        return;
    }
    let scratch = python_project(&format!(
        "import subprocess\nsubprocess.run(['built/tool'], check=True)\n{PYTHON_REAL_TEST}"
    ));
    scratch.write(".gitignore", "built/\n");
    scratch.write_executable("built/tool", "#!/bin/sh\n");
    assert_not_scored(&scratch, "failing-tests", "built/tool");
    scratch.configure("[settings.harden]\ncopy = [\"built\"]\n");
    assert_eq!(report(&scratch, &[], 0)["score"], 100);
}

#[test]
fn the_end_of_the_budget_keeps_what_was_finished_and_names_the_rest() {
    if !have(&["python"]) {
        return;
    }
    let scratch = python_project("import time\ndef test_slowly():\n    time.sleep(1)\n");
    scratch.write("age.py", "flag = True\n".repeat(50));
    let report = report(&scratch, &["--budget", "15"], 1);
    let count = |name: &str| report["counts"][name].as_u64().unwrap();
    assert!(count("survived") > 0, "{report:#}");
    assert_eq!(count("survived") + count("timed_out") + count("not_reached"), 50);
    assert_eq!(
        report["not_reached"].as_array().unwrap().last(),
        Some(&json!({ "file": "age.py", "line": 50 }))
    );
}

#[test]
fn a_budget_that_reaches_no_mutant_is_not_a_pass() {
    if !have(&["python"]) {
        return;
    }
    let scratch = python_project("import time\ndef test_slowly():\n    time.sleep(600)\n");
    harden(&scratch, &["--budget", "2", "--min-score", "0"])
        .exits(1)
        .says("The budget ended before any mutant");
}

#[test]
fn a_kill_while_a_mutant_runs_leaves_the_tree_unchanged() {
    if !have(&["python"]) {
        return;
    }
    let temp = tempfile::tempdir().unwrap();
    let marker = temp.path().join("mutant-is-running");
    // The wait ends when `temp` is deleted, so nothing outlives this test.
    let test = format!(
        "import pathlib, time\nfrom age import is_adult\nmarker = pathlib.Path({})\ndef test_age():\n    \
         if not is_adult(18):\n        marker.touch()\n        while marker.exists():\n            time.sleep(0.05)\n",
        json!(marker)
    );
    let scratch = python_project(&test).with_env("TMPDIR", temp.path());
    let before = contents(&scratch.project);

    let mut command = scratch.command("tenter");
    let mut child = command.args(["harden", "--budget", "900"]).stdin(Stdio::null()).spawn().unwrap();
    while !marker.exists() && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(20));
    }
    child.kill().unwrap();
    let status = child.wait().unwrap();
    assert!(marker.exists() && status.code().is_none(), "it ended before the kill: {status}");
    assert_eq!(contents(&scratch.project), before);
}
