use super::{assert_gate_passes, assert_untracked, begin};
use crate::support::{Scratch, have, tools_folder};

const ADD: &str = "package calc\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n";
const SUBTRACT: &str = "package calc\n\nfunc Subtract(a, b int) int {\n\treturn a - b\n}\n";

fn test_of(function: &str, wanted: i32) -> String {
    format!(
        "package calc\n\nimport \"testing\"\n\nfunc Test{function}(t *testing.T) {{\n\
         \tif got := {function}(3, 2); got != {wanted} {{\n\t\tt.Errorf(\"got %d\", got)\n\t}}\n}}\n"
    )
}

/// The module is not at the root, and has a neighbour that does not build.
fn project() -> Scratch {
    let cache = tools_folder("go").join("cache");
    let scratch = Scratch::initialised()
        .with_tools(&["go"])
        .with_env("GOCACHE", cache.join("build"))
        .with_env("GOTOOLCHAIN", "local");
    begin(
        scratch,
        &[
            ("calc/go.mod", "module example.com/calc\n\ngo 1.22\n"),
            ("calc/.golangci.yml", "version: \"2\"\n"),
            ("calc/add.go", ADD),
            ("calc/add_test.go", &test_of("Add", 5)),
            ("other/go.mod", "module example.com/other\n\ngo 1.22\n"),
            ("other/other.go", "package other\n\nvar X = undefined\n"),
        ],
    )
}

#[test]
fn an_edit_is_formatted_and_vetted() {
    if !have(&["go"]) {
        return;
    }
    let scratch = project();
    let untidy = "package calc\nfunc Subtract(a,b int)int{\nreturn a-b}\n";
    scratch.edit("calc/subtract.go", untidy).is("pass").says("reformatted");
    assert_eq!(scratch.read("calc/subtract.go"), SUBTRACT);

    let wrong = "package calc\n\nimport \"fmt\"\n\nfunc Show() {\n\tfmt.Printf(\"%d\", \"x\")\n}\n";
    scratch.edit("calc/show.go", wrong).is("block").says("calc/show.go:6").says("wrong type string");
}

#[test]
fn the_gate_wants_passing_tests_that_cover_the_change() {
    if !have(&["go"]) {
        return;
    }
    let scratch = project();
    scratch.write("calc/subtract.go", SUBTRACT);
    scratch.stop().is("block").says("calc/subtract.go:3").says("Lines that no test runs: 3-4");
    scratch.write("calc/subtract_test.go", test_of("Subtract", 7));
    let silent = "package calc\n\nimport \"testing\"\n\nfunc TestSilent(t *testing.T) {\n\tt.Fail()\n}\n";
    scratch.write("calc/silent_test.go", silent);
    scratch.stop().is("block").says("calc/subtract_test.go:7").says("got 1").says("TestSilent");
    std::fs::remove_file(scratch.path("calc/silent_test.go")).unwrap();
    scratch.write("calc/subtract_test.go", test_of("Subtract", 1));
    assert_gate_passes(&scratch);
    assert_untracked(&scratch, &["calc/subtract.go", "calc/subtract_test.go"]);
}

#[test]
fn the_gate_lints_and_notices_a_deleted_file() {
    if !have(&["go"]) {
        return;
    }
    let scratch = project();
    scratch
        .write("calc/clean.go", "package calc\n\nimport \"os\"\n\nfunc Clean() {\n\tos.Remove(\"x\")\n}\n");
    scratch.stop().is("block").says("calc/clean.go:6").says("errcheck");

    std::fs::remove_file(scratch.path("calc/clean.go")).unwrap();
    std::fs::remove_file(scratch.path("calc/add.go")).unwrap();
    scratch.stop().is("block").says("calc/add_test.go:6").says("undefined: Add");
}

#[test]
fn an_old_panic_does_not_hide_a_new_failure_after_it() {
    if !have(&["go"]) {
        return;
    }
    let panics =
        "package calc\n\nimport \"testing\"\n\nfunc TestAbort(t *testing.T) {\n\tpanic(\"old\")\n}\n";
    let scratch = project();
    scratch.write("calc/abort_test.go", panics);
    scratch.prompt("Go.");
    scratch.in_shell_call(|| scratch.write("calc/add.go", ADD.replace('+', "*")));
    scratch.stop().is("block").says("[TestAdd]").says("`TestAbort` failed before this change");
    scratch.write("calc/add.go", ADD.replace("a + b", "b+a"));
    scratch.stop().is("block").says("calc/add.go: [gofmt-formatted] The file is not formatted");
}

#[test]
fn fixing_a_panic_is_not_blamed_for_the_old_failure_that_it_hid() {
    if !have(&["go"]) {
        return;
    }
    let scratch = project();
    scratch.write("calc/add.go", ADD.replace("return a + b", "panic(a + b)"));
    scratch.write(
        "calc/later_test.go",
        test_of("Add", 0).replace("TestAdd", "TestLater").replace("Add(3, 2)", "1"),
    );
    scratch.prompt("Go.");
    scratch.in_shell_call(|| scratch.write("calc/add.go", ADD));
    scratch.stop().is("pass").says("`TestLater` failed before this change");
}

#[test]
fn an_old_build_error_in_another_package_neither_holds_nor_hides() {
    if !have(&["go"]) {
        return;
    }
    let scratch = project();
    scratch.write("calc/old/old.go", "package old\n\nvar X = undefined\n");
    scratch.prompt("Go.");
    scratch.in_shell_call(|| scratch.write("calc/add.go", ADD.replace('+', "*")));
    scratch.stop().is("block").says("[TestAdd]").does_not_say("flaky");
    scratch.write("calc/add.go", ADD.replace("a + b", "a + b + 0"));
    scratch.stop().is("pass").does_not_say("flaky");
}

#[test]
fn another_failing_row_in_a_failing_table_is_new() {
    if !have(&["go"]) {
        return;
    }
    let table = "package calc\n\nimport \"testing\"\n\nfunc TestTable(t *testing.T) {\n\
        \tfor _, row := range [][3]int{{2, 2, 5}, {3, 2, 5}} {\n\t\tif Add(row[0], row[1]) != row[2] {\n\
        \t\t\tt.Errorf(\"wrong for %v\", row)\n\t\t}\n\t}\n}\n";
    let scratch = project();
    scratch.write("calc/add_test.go", table);
    scratch.prompt("Go.");
    scratch.in_shell_call(|| scratch.write("calc/add.go", ADD.replace('+', "*")));
    scratch.stop().is("block").says("[TestTable]").says("wrong for [3 2 5]");
    scratch.write("calc/add.go", ADD.replace("a + b", "b + a"));
    scratch.stop().is("pass");
}
