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
            ("pytest.ini", ""),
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
fn moves_renames_and_examples_need_no_tests_but_new_logic_does() {
    if !have(&["python"]) {
        return;
    }
    let scratch = project("");
    scratch.git(&["mv", "old.py", "numbers_.py"]);
    scratch.write("numbers_.py", "def first():\n    return 1\ndef second():\n    return 2\n");
    scratch.write("test_old.py", "import numbers_\ndef test_it():\n    assert numbers_.first\n");
    scratch.write("examples/demo.py", "print(1 + 1)\n");
    scratch.stop().says_nothing();
    scratch.write("numbers_.py", scratch.read("numbers_.py").replace("return 2", "return first() + 1"));
    scratch.stop().is("block").says("numbers_.py:4");
}

#[test]
fn what_the_project_does_not_measure_needs_no_tests() {
    if !have(&["python"]) {
        return;
    }
    let scratch = begin(
        project(""),
        &[(".coveragerc", "[run]\nsource = .\nomit = cli.py\n[report]\nfail_under = 99\n")],
    );
    scratch.stop();
    scratch.write("cli.py", "print(1 + 1)\n");
    scratch.stop().says_nothing();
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
fn the_change_may_not_lower_the_total_but_others_may() {
    if !have(&["python"]) {
        return;
    }
    let scratch = project("");
    let test = |body: &str| format!("import old\ndef test_more():\n    assert {body}\n");
    scratch.write("test_more.py", test("old.one() == 1"));
    scratch.stop().is("pass");
    scratch.write("test_more.py", test("True"));
    scratch.stop().is("block").says("50% of all lines (python), down from 75%");
    scratch.write("test_more.py", test("old.one() == 1").replace("    assert", "    return\n    assert"));
    scratch.stop().is("block").says("down from 75%");
    scratch.write("test_more.py", test("old.one() == 1"));
    scratch.stop().is("pass");
    scratch.tenter(&["gate", "--all"]).says("75% in total");

    scratch.write("others.py", "def untested():\n    return 3\n");
    scratch.prompt("Go on.");
    scratch.in_shell_call(|| scratch.write("test_more.py", test("old.one() != 2")));
    scratch.stop().says_nothing();

    scratch.configure(&format!("[settings.checks]\ncoverage.ratchet = false\n{TESTS_ONLY}"));
    scratch.in_shell_call(|| std::fs::remove_file(scratch.path("test_more.py")).unwrap());
    scratch
        .stop()
        .is("pass")
        .says("test_more.py: [tests-deleted] Tests that were deleted or renamed: test_more");
}

#[test]
fn a_project_with_a_test_runner_is_asked_for_its_first_test_unless_the_file_is_excluded() {
    if !have(&["python"]) {
        return;
    }
    let scratch = Scratch::initialised().with_tools(&["python"]);
    scratch.configure(&format!("[settings.checks]\ncoverage.exclude = [\"release/**\"]\n{TESTS_ONLY}"));
    let scratch = begin(scratch, &[]);
    scratch.write("main.py", "print(1)\n");
    scratch.stop().says_nothing();
    let scratch = begin(scratch, &[("pytest.ini", "")]);
    scratch.write("release/release.py", "print(1)\n");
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
    scratch.stop().is("pass").says("timed out");
}
