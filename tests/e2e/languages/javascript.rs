use std::fs;
use std::os::unix::fs::symlink;

use super::{assert_gate_passes, assert_untracked, begin};
use crate::support::{Scratch, have, tools_folder};

/// The folder itself is the project's own, because tools keep caches in it.
pub fn link_packages(scratch: &Scratch) {
    scratch.write(".git/info/exclude", "node_modules\n");
    fs::create_dir(scratch.path("node_modules")).unwrap();
    for package in fs::read_dir(tools_folder("node").join("node_modules")).unwrap() {
        let package = package.unwrap();
        symlink(package.path(), scratch.path("node_modules").join(package.file_name())).unwrap();
    }
}

fn project(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::initialised().with_tools(&["node"]);
    link_packages(&scratch);
    begin(scratch, files)
}

#[test]
fn prettier_and_eslint_follow_an_edit() {
    if !have(&["node"]) {
        return;
    }
    let scratch = project(&[
        ("package.json", r#"{ "type": "module", "devDependencies": { "prettier": "*" } }"#),
        ("eslint.config.js", r#"export default [{ rules: { "no-var": "error", "no-undef": "error" } }];"#),
    ]);
    scratch.edit("src/a.js", "export function f(){var a=1;return a}").is("pass").says("reformatted");
    assert_eq!(scratch.read("src/a.js"), "export function f() {\n  let a = 1;\n  return a;\n}\n");
    scratch.edit("src/a.js", "export const a = nope;\n").is("block").says("src/a.js:1").says("no-undef");
}

#[test]
fn biome_follows_an_edit_where_it_is_set_up() {
    if !have(&["node"]) {
        return;
    }
    let scratch = project(&[("package.json", "{}"), ("biome.json", "{}")]);
    scratch.edit("a.ts", "export function f(){debugger}").is("block").says("a.ts:2").says("noDebugger");
    assert_eq!(scratch.read("a.ts"), "export function f() {\n\tdebugger;\n}\n");
}

#[test]
fn the_gate_runs_tsc_and_vitest() {
    if !have(&["node"]) {
        return;
    }
    let scratch = project(&[
        ("package.json", r#"{ "type": "module", "scripts": { "test": "vitest" } }"#),
        ("tsconfig.json", r#"{ "include": ["src"] }"#),
    ]);
    let test = |wanted: i32| {
        let imports = "import { expect, test } from 'vitest';\nimport { double } from '../src/double';\n";
        format!("{imports}test('doubles', () => expect(double(2)).toBe({wanted}));\n")
    };
    scratch.write("src/double.ts", "export function double(n: number): string {\n  return n * 2;\n}\n");
    scratch.stop().is("block").says("src/double.ts:2").says("TS2322").says("Lines that no test runs: 2");

    scratch.write("src/double.ts", "export function double(n: number): number {\n  return n * 2;\n}\n");
    scratch.write("test/double.test.ts", test(5));
    scratch.stop().is("block").says("test/double.test.ts:3").says("expected 4 to be 5");
    scratch.write("test/double.test.ts", test(4));
    assert_gate_passes(&scratch);
    assert_untracked(&scratch, &["src/double.ts", "test/double.test.ts"]);
}

#[test]
fn the_gate_runs_jest_or_the_runner_of_node() {
    if !have(&["node"]) {
        return;
    }
    for (script, import) in [("jest", ""), ("node --test", "const test = require('node:test');")] {
        let scratch = project(&[("package.json", &format!(r#"{{ "scripts": {{ "test": "{script}" }} }}"#))]);
        let test = |wanted: i32| {
            format!(
                "{import}\ntest('doubles', () => require('assert').equal(require('./double')(2), {wanted}));\n"
            )
        };
        scratch.write("double.js", "module.exports = (n) => {\n  return n * 2;\n};\n");
        scratch.stop().is("block").says("double.js:1").says("Lines that no test runs: 1-2");
        scratch.write("double.test.js", test(5));
        scratch.stop().is("block").says("double.test.js:2").says("doubles");
        scratch.write("double.test.js", test(4));
        assert_gate_passes(&scratch);
    }
}

#[test]
fn a_shell_edit_must_be_formatted_and_must_parse() {
    if !have(&["node"]) {
        return;
    }
    let scratch = project(&[
        ("package.json", r#"{ "type": "module", "devDependencies": { "prettier": "*" } }"#),
        ("eslint.config.js", "export default [{}];\n"),
        ("untidy.js", "let  a;\n"),
        ("f.js", "function f() {\n  f();\n}\nf();\n"),
    ]);
    scratch.write("untidy.js", "let  a, b;\n");
    scratch.write("new.js", "let  c;\n");
    scratch
        .stop()
        .is("block")
        .says("new.js: [prettier-formatted] The file is not formatted")
        .does_not_say("untidy.js");
    scratch.write("new.js", "let c;\n");
    scratch.write("f.js", "  f();\n}\nf();\n");
    scratch.stop().is("block").says("f.js:2: [eslint] Parsing error");
}

#[test]
fn an_edit_runs_eslint_once() {
    if !have(&["node"]) {
        return;
    }
    let config = r#"import fs from "fs"; fs.appendFileSync("runs", "."); export default [{ rules: { "no-undef": "error" } }];"#;
    let scratch =
        project(&[("package.json", r#"{ "type": "module", "prettier": {} }"#), ("eslint.config.js", config)]);
    scratch.edit("a.js", "let a=1\n\n\n\nnope(a)").is("block").says("a.js:3").says("no-undef");
    assert_eq!(scratch.read("runs"), ".");
}

#[test]
fn the_projects_coverage_threshold_is_neither_tripped_nor_dropped() {
    if !have(&["node"]) {
        return;
    }
    for (script, decision) in [("jest", "pass"), ("jest --coverage", "block")] {
        let manifest = format!(
            r#"{{ "scripts": {{ "test": "{script}" }}, "jest": {{ "coverageThreshold": {{ "global": {{ "branches": 100 }} }} }} }}"#
        );
        let scratch = project(&[
            (".gitignore", "coverage\n"),
            ("package.json", &manifest),
            ("unloaded.js", "module.exports = (n) => (n ? 1 : 2);\n"),
            ("double.js", "module.exports = (n) => n * 2;\n"),
            ("double.test.js", "test('doubles', () => expect(require('./double')(2)).toBe(4));\n"),
        ]);
        scratch.tenter(&["init", "--yes"]).succeeds().says("npm run test");
        scratch.write("double.js", "module.exports = (n) => (n ? n + n : 0);\n");
        scratch.stop().is(decision);
    }
}

#[test]
fn vitest_starts_at_the_root_of_its_workspace_and_sees_a_dependent_package() {
    if !have(&["node"]) {
        return;
    }
    let test = "import { expect, test } from 'vitest';\nimport { two } from '../a/two.js';\ntest('uses a', () => expect(two()).toBe(2));\n";
    let scratch = project(&[
        ("package.json", r#"{ "type": "module" }"#),
        ("vitest.config.js", "export default { test: {\n  projects: ['packages/*'],\n} };\n"),
        ("packages/a/package.json", r#"{ "name": "a", "type": "module", "scripts": { "test": "vitest" } }"#),
        ("packages/a/two.js", "export const two = () => 2;\n"),
        ("packages/b/package.json", r#"{ "name": "b", "type": "module" }"#),
        ("packages/b/b.test.js", test),
    ]);
    scratch.write("packages/a/two.js", "export const two = () => 3;\n");
    scratch.stop().is("block").says("packages/b/b.test.js:3").says("uses a");
}
