//! Old, new and flaky tests, and which run first, shown with pytest.

use super::begin;
use crate::support::{Scratch, have};

const ADD: &str = "def add(a, b):\n    return a + b\n";
const TEST_ADD: &str = "from add import add\ndef test_sum():\n    assert add(2, 3) == 5\n";
const PASSES: &str = "def test_it():\n    pass\n";

fn project(more: &[(&str, &str)]) -> Scratch {
    let files = [
        ("pytest.ini", "[pytest]\n"),
        ("add.py", ADD),
        ("tests/test_add.py", TEST_ADD),
        ("tests/test_a.py", PASSES),
        ("tests/test_b.py", PASSES),
    ];
    begin(Scratch::initialised().with_tools(&["python"]), &[&files, more].concat())
}

#[test]
fn an_old_failure_is_told_once_and_a_new_one_beside_it_holds() {
    if !have(&["python"]) {
        return;
    }
    let scratch = project(&[("tests/test_old.py", "def test_broken():\n    assert False\n")]);
    scratch.write("add.py", ADD.replace("a + b", "b + a"));
    scratch.stop().is("pass").says("`test_broken` failed before this change");
    scratch.write("add.py", ADD.replace("a + b", "a + b + 0"));
    scratch.stop().says_nothing();
    scratch.write(
        "tests/test_old.py",
        "def test_broken():\n    assert False\ndef test_new():\n    assert 1 == 2\n",
    );
    scratch
        .stop()
        .is("block")
        .says("tests/test_old.py:4: [test_new]")
        .does_not_say("[test_broken]")
        .does_not_say("pass-env");
    scratch.tenter(&["gate", "--all"]).exits(1).says("[test_broken]").says("[test_new]");
}

#[test]
fn an_affected_test_fails_without_waiting_for_the_rest() {
    if !have(&["python"]) {
        return;
    }
    let scratch =
        project(&[("tests/test_slow.py", "def test_slow():\n    open('slow-ran', 'a').write('.')\n")]);
    scratch.write("add.py", ADD.replace('+', "*"));
    scratch.stop().is("block").says("[test_sum]");
    assert!(!scratch.path("slow-ran").exists());
    scratch.write("add.py", ADD.replace("a + b", "a + b + 0"));
    scratch.stop().says_nothing();
    assert_eq!(scratch.read("slow-ran"), ".");
}

#[test]
fn a_flaky_test_is_reported_and_one_that_depends_on_the_order_holds() {
    if !have(&["python"]) {
        return;
    }
    let flaky = "import os\ndef test_flaky():\n    ran = os.path.exists('ran')\n    open('ran', 'w')\n    assert ran\n";
    let scratch = project(&[("tests/test_z.py", flaky)]);
    scratch.write("add.py", ADD.replace("a + b", "b + a"));
    scratch.stop().is("pass").says("`test_flaky` is flaky");

    scratch.write("tests/test_a.py", "import add\ndef test_it():\n    add.add = None\n");
    scratch.write("tests/test_add.py", "import add\ndef test_sum():\n    assert add.add(2, 3) == 5\n");
    scratch.stop().is("block").says("[test_sum]").does_not_say("flaky");
}

#[test]
fn deselecting_a_broken_test_does_not_pass_it() {
    if !have(&["python"]) {
        return;
    }
    let scratch = project(&[]);
    scratch.write("pytest.ini", "[pytest]\naddopts = --deselect tests/test_add.py::test_sum\n");
    scratch.write("add.py", ADD.replace('+', "*"));
    scratch.stop().is("block").says("[test_sum]").says("leaving it out");
    scratch.write("add.py", ADD);
    scratch.stop().is("pass");
}

#[test]
fn a_test_that_lacks_a_package_since_before_is_no_pass() {
    if !have(&["python"]) {
        return;
    }
    let scratch = project(&[("tests/test_add.py", &format!("import not_installed\n{TEST_ADD}"))]);
    scratch.write("add.py", ADD.replace('+', "*"));
    scratch.stop().is("pass").says("Not checked").says("Install the project's dependencies");
}

#[test]
fn an_old_failure_stays_old_under_another_name_or_number() {
    if !have(&["python"]) {
        return;
    }
    let cases = "import pytest\n@pytest.mark.parametrize('pair', [(1, 2)])\ndef test_old(pair):\n    assert pair[0] == pair[1]\n";
    let scratch = project(&[("tests/test_old.py", cases)]);
    let shifted = cases.replace("[(1, 2)]", "[(3, 3), (1, 2)]");
    for (text, decision) in [
        (shifted.clone(), "pass"),
        (shifted.replace("test_old", "test_pairs"), "pass"),
        (shifted.replace("test_old", "test_pairs").replace("(3, 3)", "(3, 4)"), "block"),
    ] {
        scratch.write("tests/test_old.py", text);
        scratch.stop().is(decision);
    }
}
