use super::{assert_gate_passes, assert_untracked, begin};
use crate::support::{Scratch, have, tools_folder};

const ADD: &str = "def add(a: int, b: int) -> int:\n    return a + b\n";
const SUBTRACT: &str = "def subtract(a: int, b: int) -> int:\n    return a - b\n";

fn test_of(function: &str, wanted: i32) -> String {
    format!(
        "from {function} import {function}\n\n\ndef test_it():\n    assert {function}(3, 2) == {wanted}\n"
    )
}

fn project() -> Scratch {
    begin(
        Scratch::initialised().with_tools(&["python"]),
        &[
            (
                "pyproject.toml",
                "[tool.ruff.lint]\nselect = [\"F\"]\n[tool.mypy]\nexclude = \"^tests\"\n[tool.pytest.ini_options]\n",
            ),
            ("add.py", ADD),
            ("tests/test_add.py", &test_of("add", 5)),
        ],
    )
}

#[test]
fn an_edit_is_fixed_linted_and_type_checked() {
    if !have(&["python"]) {
        return;
    }
    let scratch = project();
    scratch.edit("greet.py", "print( f'hello' )\n").is("pass").says("reformatted");
    assert_eq!(scratch.read("greet.py"), "print(\"hello\")\n");

    scratch.edit("greet.py", "print(name)\n").is("block").says("greet.py:1").says("F821");
    scratch.edit("greet.py", "count: int = \"one\"\n").is("block").says("Incompatible types in assignment");
    scratch.edit("greet.py", "def (:\n").is("block").says("greet.py:1").does_not_say("[syntax]");
}

#[test]
fn an_import_that_was_only_just_added_is_kept() {
    if !have(&["python"]) {
        return;
    }
    let scratch = project();
    scratch.edit("paths.py", "import os\n").says("F401");
    assert_eq!(scratch.read("paths.py"), "import os\n");
}

#[test]
fn the_gate_wants_passing_tests_that_cover_the_change() {
    if !have(&["python"]) {
        return;
    }
    let scratch = project();
    scratch.write("subtract.py", SUBTRACT);
    scratch.stop().is("block").says("subtract.py:1").says("Lines that no test runs: 1-2");
    scratch.write("tests/test_subtract.py", test_of("subtract", 7));
    scratch.stop().is("block").says("tests/test_subtract.py:5").says("assert 1 == 7");
    scratch.write("tests/test_subtract.py", test_of("subtract", 1));
    assert_gate_passes(&scratch);
    assert_untracked(&scratch, &["subtract.py", "tests/test_subtract.py"]);
}

#[test]
fn each_package_of_a_monorepo_uses_its_own_tools() {
    if !have(&["python"]) {
        return;
    }
    let scratch = Scratch::initialised().with_tools(&["python"]);
    scratch.configure("[settings.checks.languages.python]\nsteps.types.enabled = false\n");
    let ruff = tools_folder("python").join("bin/ruff");
    let own =
        format!("#!/bin/sh\nexec '{}' --config 'format.quote-style=\"single\"' \"$@\"\n", ruff.display());
    scratch.write_executable("api/.venv/bin/ruff", &own);
    let scratch =
        begin(scratch, &[("api/pyproject.toml", "[tool.ruff]"), ("worker/pyproject.toml", "[tool.ruff]")]);

    scratch.edit("api/src/names.py", "NAME=\"a\"\n").is("pass");
    assert_eq!(scratch.read("api/src/names.py"), "NAME = 'a'\n");
    scratch.edit("worker/names.py", "NAME=\"a\"\n").is("pass");
    assert_eq!(scratch.read("worker/names.py"), "NAME = \"a\"\n");
}

#[test]
fn pyright_runs_where_the_project_has_set_it_up() {
    if !have(&["python", "node"]) {
        return;
    }
    let scratch = Scratch::initialised().with_tools(&["python", "node"]);
    super::javascript::link_packages(&scratch);
    let scratch = begin(scratch, &[("pyrightconfig.json", "{}\n")]);
    let answer = scratch.edit("count.py", "first = 1\ncount: int = \"one\"\n");
    answer.is("block").says("count.py:2").says("reportAssignmentType");
}

#[test]
fn a_changed_data_file_brings_in_the_tests() {
    if !have(&["python"]) {
        return;
    }
    let test =
        "def test_it():\n    with open(\"limit.json\") as file:\n        assert file.read() == \"1\"\n";
    let scratch = Scratch::initialised().with_tools(&["python"]);
    let files =
        [("pyproject.toml", ""), ("package.json", "{}"), ("limit.json", "1"), ("test_limit.py", test)];
    let scratch = begin(scratch, &files);
    scratch.write("limit.json", "2");
    scratch.stop().is("block").says("test_limit.py:3").does_not_say("vitest");
}

#[test]
fn tests_run_in_the_nearest_package_that_has_some() {
    if !have(&["python"]) {
        return;
    }
    let test = test_of("add", 5);
    let root_config = "[tool.pytest.ini_options]\npythonpath = [\"lib\"]\n";
    for files in [
        [("pyproject.toml", root_config), ("lib/pyproject.toml", ""), ("tests/test_add.py", &test)],
        [("lib/requirements.txt", ""), ("lib/tests/requirements.txt", ""), ("lib/tests/test_add.py", &test)],
    ] {
        let scratch = Scratch::initialised().with_tools(&["python"]);
        scratch.write("lib/add.py", ADD);
        let scratch = begin(scratch, &files);
        scratch.write("lib/add.py", ADD.replace("a + b", "a * b"));
        scratch.stop().is("block").says("assert 6 == 5");
        scratch.write("lib/add.py", ADD.replace("a + b", "b + a"));
        assert_gate_passes(&scratch);
    }
}

#[test]
fn a_tool_that_the_project_has_not_adopted_only_advises() {
    if !have(&["python"]) {
        return;
    }
    let scratch = begin(Scratch::initialised().with_tools(&["python"]), &[("pyproject.toml", "")]);
    let untidy = "import os\ncount:int='one'\n";
    scratch.edit("a.py", untidy).is("pass").says("F401");
    assert_eq!(scratch.read("a.py"), untidy);
    scratch.stop().says_nothing();
    scratch.write("a.py", "def (:\n");
    scratch.stop().is("block").says("a.py:1").says("SyntaxError");

    scratch.configure("[settings.checks]\nuse = [\"ruff\"]\n");
    scratch.write("a.py", "print(nope)\n");
    scratch.stop().is("block").says("F821");
}

#[test]
fn mypy_keeps_to_its_files_and_sees_a_broken_caller() {
    if !have(&["python"]) {
        return;
    }
    let files = [
        ("mypy.ini", "[mypy]\nfiles = shop\n"),
        ("shop/__init__.py", ""),
        ("shop/add.py", ADD),
        ("shop/cart.py", "from shop.add import add\n\nTOTAL = add(1, 2)\nOLD: int = \"old\"\n"),
    ];
    let scratch = begin(Scratch::initialised().with_tools(&["python"]), &files);
    scratch.edit("outside.py", "count: int = \"one\"\n").says_nothing();
    scratch.stop().is("pass").says("mypy reports problems from before this change");
    scratch.write("shop/add.py", ADD.replace("b: int", "b: int, c: int"));
    scratch.stop().is("block").says("shop/cart.py:3").says("call-arg").does_not_say("cart.py:4");
}

#[test]
fn a_work_tree_without_its_dependencies_is_told_how_to_get_them_in_each_turn() {
    if !have(&["python"]) {
        return;
    }
    let scratch = begin(project(), &[("uv.lock", "")]);
    for change in ["b + a", "a + b + 0"] {
        scratch.write("add.py", ADD.replace("a + b", change));
        scratch
            .stop()
            .is("pass")
            .says("dependencies are not installed")
            .says("uv sync")
            .does_not_say("pip install");
    }
    scratch.tenter(&["doctor"]).exits(1).says("uv sync");
}
