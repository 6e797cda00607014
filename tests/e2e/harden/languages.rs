//! In each language, a test that asserts nothing leaves survivors and a real one kills them.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::{
    CARGO_MANIFEST, PYTHON_CODE, PYTHON_EMPTY_TEST, PYTHON_REAL_TEST, assert_not_scored, go_project, harden,
    python_project, report,
};
use crate::support::{Scratch, have, tools_folder};

#[track_caller]
fn assert_all_caught(scratch: &Scratch) {
    let report = report(scratch, &[], 0);
    assert_eq!((&report["score"], &report["survivors"]), (&json!(100), &json!([])), "{report:#}");
}

fn go_test(body: &str) -> String {
    format!("package age\n\nimport \"testing\"\n\nfunc TestAge(t *testing.T) {{\n\t{body}\n}}\n")
}

#[test]
fn go() {
    if !have(&["go"]) {
        return;
    }
    let scratch = go_project();
    let old = "package age\n\nfunc Untested(n int) int { return n * 2 }\n";
    scratch.write("service/age/age.go", old);
    scratch.commit("Old code");
    scratch.write(
        "service/age/age.go",
        format!("{old}\nfunc IsAdult(age int) bool {{\n\treturn age >= 18\n}}\n"),
    );

    scratch.write("service/age/age_test.go", go_test("IsAdult(30)"));
    harden(&scratch, &[])
        .exits(1)
        .says("service/age/age.go:6: replace `>=` with `>`")
        .does_not_say("age.go:3");
    scratch.write("service/age/age_test.go", go_test("if IsAdult(17) || !IsAdult(18) { t.Fail() }"));
    assert_all_caught(&scratch);
    scratch.write("service/age/age_test.go", go_test("t.Fatal(\"broken before\")"));
    assert_not_scored(&scratch, "failing-tests", "broken before");
}

#[test]
fn go_mutants_that_loop_are_caught_and_those_that_are_not_built_are_not_scored() {
    if !have(&["go"]) {
        return;
    }
    let scratch = go_project();
    let join = "func Join(a, b string) string { return a + b }";
    let last = "func Last(n int) (i int) {\n\tfor i < n {\n\t\ti++\n\t}\n\treturn\n}";
    scratch.write("service/age.go", format!("package age\n\n{join}\n\n{last}\n"));
    scratch.write("service/other.go", "//go:build never\n\npackage age\n\nfunc One() int { return 1 }\n");
    scratch.write(
        "service/age_test.go",
        go_test("if Join(\"a\", \"b\") != \"ab\" || Last(2) != 2 { t.Fail() }"),
    );

    let report = report(&scratch, &[], 0);
    let counts = json!({ "killed": 3, "timed_out": 1, "survived": 0, "unviable": 1, "not_reached": 0 });
    assert_eq!(report["counts"], counts, "{report:#}");
    assert!(report["notes"].to_string().contains("service/other.go was not mutated"), "{report:#}");
}

#[test]
fn python() {
    if !have(&["python"]) {
        return;
    }
    let scratch = python_project(PYTHON_EMPTY_TEST);
    harden(&scratch, &[])
        .exits(1)
        .says("age.py:2: replace `>=` with `>`")
        .says("Failed: score 0 (minimum 70)");
    scratch.write("test_age.py", PYTHON_REAL_TEST);
    assert_all_caught(&scratch);
    scratch.write("test_age.py", "def test_age():\n    raise ValueError('broken before')\n");
    assert_not_scored(&scratch, "failing-tests", "broken before");
}

#[test]
fn python_tests_import_the_copy_of_an_editable_install() {
    if !have(&["python"]) {
        return;
    }
    let scratch = Scratch::initialised().with_tools(&["python"]);
    scratch.write(".gitignore", ".venv/\n_generated.py\n");
    scratch.write("api/pyproject.toml", "[project]\nname = \"shop\"\nversion = \"1\"\n");
    scratch.write("api/src/shop/__init__.py", "from . import _generated\n");
    scratch.write("api/src/shop/_generated.py", "");
    scratch.write("api/src/shop/age.py", format!("\u{feff}# é\n{PYTHON_CODE}").replace('\n', "\r\n"));
    scratch.write("api/tests/test_age.py", PYTHON_REAL_TEST.replace("from age", "from shop.age"));

    scratch.run("python3", &["-m", "venv", "--without-pip", "api/.venv"]).succeeds();
    let site = ["-c", "import site; print(site.getsitepackages()[0])"];
    let with_pytest = scratch.run("python3", &site).succeeds().stdout;
    let own = scratch.run(scratch.path("api/.venv/bin/python3"), &site).succeeds().stdout;
    assert_not_scored(&scratch, "missing-engine", "pip install pytest");

    let source = scratch.path("api/src");
    scratch.write(format!("{}/editable.pth", own.trim()), format!("{with_pytest}{}\n", source.display()));
    assert_all_caught(&scratch);

    scratch.write("api/conftest.py", format!("import sys\nsys.path.insert(0, {})\n", json!(source)));
    assert_not_scored(&scratch, "error", "the working tree: api/src/shop/__init__.py api/src/shop/age.py");
}

fn javascript_project(manifest: &str, script: &str) -> Scratch {
    let scratch = Scratch::initialised().with_tools(&["mutation-js"]);
    scratch.write(".gitignore", "node_modules\n");
    scratch.write(manifest, json!({ "scripts": { "test": script } }).to_string());
    scratch
}

fn install_stryker(scratch: &Scratch) {
    symlink(tools_folder("mutation-js").join("node_modules"), scratch.path("node_modules")).unwrap();
}

#[test]
fn typescript_with_vitest() {
    if !have(&["mutation-js"]) {
        return;
    }
    let scratch = javascript_project("package.json", "vitest run");
    install_stryker(&scratch);
    scratch.write("tsconfig.json", "{}");
    let old = "export const untested = (n: number) => n * 2;\n";
    scratch.write("src/[age].ts", old);
    scratch.commit("Old code");
    scratch.write("src/[age].ts", format!("{old}export const isAdult = (age: number) => age >= 18;\n"));
    // An engine that wrote through this link would reach the working tree.
    symlink(scratch.path("src/[age].ts"), scratch.path("src/alias.ts")).unwrap();
    let test = |body: &str| {
        let imports = "import { expect, test } from 'vitest';\nimport { isAdult } from './[age]';";
        scratch.write("src/age.test.ts", format!("{imports}\ntest('age', () => {{ {body} }});\n"));
    };

    test("isAdult(30);");
    harden(&scratch, &[])
        .exits(1)
        .says("src/[age].ts:2: replace `age >= 18` with `age > 18`")
        .does_not_say(".ts:1:");
    test("expect([17, 18].map(isAdult)).toEqual([false, true]);");
    assert_all_caught(&scratch);
}

#[test]
fn javascript_with_jest_in_a_monorepo() {
    if !have(&["mutation-js"]) {
        return;
    }
    let scratch = javascript_project("packages/age/package.json", "jest");
    scratch.write("limits.json", "{ \"adult\": 18 }");
    scratch.write(
        "packages/age/age.js",
        "exports.isAdult = (age) => age >= require('../../limits.json').adult;\n",
    );
    let test = |body: &str| {
        let import = "const { isAdult } = require('./age');";
        scratch.write("packages/age/age.test.js", format!("{import}\ntest('age', () => {{ {body} }});\n"));
    };

    test("expect([17, 18].map(isAdult)).toEqual([false, true]);");
    assert_not_scored(&scratch, "missing-engine", "npm install --save-dev @stryker-mutator/core");
    install_stryker(&scratch);
    assert_all_caught(&scratch);
    test("isAdult(30); throw new Error('broken before');");
    assert_not_scored(&scratch, "failing-tests", "broken before");
}

const RUST_CODE: &str = "pub fn is_adult(age: u32) -> bool {\n    age >= 18\n}\n";

#[test]
fn rust() {
    if !have(&["mutation-rust"]) {
        return;
    }
    let scratch = Scratch::initialised().with_tools(&["mutation-rust"]).with_rust();
    scratch.write("backend/Cargo.toml", "[workspace]\nmembers = [\"age\"]\nresolver = \"2\"\n");
    scratch.write("backend/age/Cargo.toml", CARGO_MANIFEST);
    let old = "pub fn untested(n: u32) -> u32 { n * 2 }\n";
    scratch.write("backend/age/src/lib.rs", old);
    scratch.commit("Old code");
    let test = |body: &str| {
        scratch.write("backend/age/src/lib.rs", format!("{old}{RUST_CODE}#[test]\nfn age() {{ {body} }}\n"));
    };

    test("is_adult(30);");
    harden(&scratch, &[])
        .exits(1)
        .says("backend/age/src/lib.rs:3: replace >= with < in is_adult")
        .does_not_say("untested");
    test("assert!(is_adult(18) && !is_adult(17));");
    assert_all_caught(&scratch);
    test("panic!(\"broken before\");");
    assert_not_scored(&scratch, "failing-tests", "broken before");
}

#[test]
fn missing_rust_engines_are_named_with_their_install_commands() {
    let scratch = Scratch::initialised().with_rust();
    scratch.write("Cargo.toml", CARGO_MANIFEST);
    scratch.write("src/lib.rs", RUST_CODE);
    scratch.write("fuzz/Cargo.toml", "[package.metadata]\ncargo-fuzz = true\n");
    harden(&scratch, &["--min-score", "0"])
        .exits(1)
        .says("cargo install --locked cargo-mutants")
        .says("cargo install --locked cargo-fuzz");
}
