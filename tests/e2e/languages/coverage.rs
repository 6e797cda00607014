//! What the gate does in every language, shown with Python's tests.

use super::{assert_gate_passes, begin};
use crate::support::{Scratch, have};

const TESTS_ONLY: &str = "[settings.checks.languages.python.steps]
formatted.enabled = false
lint.enabled = false
types.enabled = false
";

/// Half of its lines are covered: the `def` lines, but no body.
fn project(config: &str) -> Scratch {
    let scratch = Scratch::initialised().with_tools(&["python"]);
    scratch.configure(&format!("{config}\n{TESTS_ONLY}"));
    begin(
        scratch,
        &[
            ("old.py", "def one():\n    return 1\ndef two():\n    return 2\n"),
            ("test_old.py", "import old\ndef test_it():\n    assert old.one\n"),
        ],
    )
}

fn add_a_covered_line(scratch: &Scratch) {
    scratch.write("old.py", scratch.read("old.py") + "THREE = 3\n");
}

#[test]
fn adopt_asks_only_for_the_changed_lines() {
    if !have(&["python"]) {
        return;
    }
    let scratch = project("");
    add_a_covered_line(&scratch);
    scratch.tenter(&["gate"]).succeeds().says("60% in total, 100% of changed lines");
    scratch.tenter(&["status"]).says("Coverage bar: adopt (80% of changed lines); last total 60% for python");
}

#[test]
fn the_other_presets_and_own_numbers_set_a_total() {
    if !have(&["python"]) {
        return;
    }
    for (setting, bar) in
        [("preset = \"standard\"", 80), ("preset = \"strict\"", 90), ("coverage.total = 61", 61)]
    {
        let scratch = project(&format!("[settings.checks]\n{setting}"));
        add_a_covered_line(&scratch);
        let answer =
            scratch.stop().is("block").says(&format!("60% of all lines (python); the bar is {bar}%"));
        answer.says("Lines that no test runs: 2, 4");
    }
}

#[test]
fn the_total_may_not_fall_below_the_last_pass() {
    if !have(&["python"]) {
        return;
    }
    let scratch = project("");
    scratch.write("test_more.py", "import old\ndef test_it():\n    assert old.one() == 1\n");
    scratch.stop().is("pass");
    scratch.write("test_more.py", "def test_it():\n    assert True\n");
    scratch.stop().is("block").says("50% of all lines (python), down from 75%");

    scratch.configure(&format!("[settings.checks]\ncoverage.ratchet = false\n{TESTS_ONLY}"));
    scratch.tenter(&["gate"]).succeeds();
    scratch.tenter(&["status"]).says("last total 50%");
}

#[test]
fn a_project_with_no_tests_has_no_coverage_unless_the_file_is_excluded() {
    if !have(&["python"]) {
        return;
    }
    let scratch = Scratch::initialised().with_tools(&["python"]);
    scratch.configure(&format!("[settings.checks]\ncoverage.exclude = [\"scripts/**\"]\n{TESTS_ONLY}"));
    let scratch = begin(scratch, &[]);
    scratch.write("scripts/release.py", "print(1)\n");
    assert_gate_passes(&scratch);
    scratch.write("src/app/main.py", "print(1)\n");
    scratch
        .stop()
        .is("block")
        .says("0% of the changed lines")
        .says("src/app/main.py:1")
        .does_not_say("release.py");
}

#[test]
fn a_test_gets_a_variable_only_when_the_config_passes_it() {
    if !have(&["python"]) {
        return;
    }
    let scratch = project("").with_env("DATABASE_NAME", "shop");
    scratch.write(
        "test_database.py",
        "import os\ndef test_it():\n    assert os.environ['DATABASE_NAME'] == 'shop'\n",
    );
    scratch.stop().is("block").says("DATABASE_NAME").says("pass-env");
    scratch.configure(&format!("[plugins.checks]\npass-env = [\"DATABASE_NAME\"]\n{TESTS_ONLY}"));
    assert_gate_passes(&scratch);
}

#[test]
fn a_crash_and_a_timeout_are_reported_as_such() {
    if !have(&["python"]) {
        return;
    }
    let scratch = project("");
    scratch.write("test_end.py", "import os\ndef test_it():\n    os.kill(os.getpid(), 9)\n");
    scratch.stop().is("block").says("crashed");

    scratch.configure(&format!("{TESTS_ONLY}test.timeout = 1\n"));
    scratch.write("test_end.py", "import time\ndef test_it():\n    time.sleep(600)\n");
    scratch.stop().is("block").says("timed out");
}
