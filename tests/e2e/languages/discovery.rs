//! `tenter init` records how a project checks itself, and the gate runs that.

use super::begin;
use crate::support::{Scratch, have};

type Files<'a> = &'a [(&'a str, &'a str)];

/// Each recorded command, as its name and its line.
fn recorded(files: &[(&str, &str)]) -> Vec<String> {
    let scratch = Scratch::new();
    files.iter().for_each(|(path, content)| scratch.write(path, content));
    scratch.tenter(&["init", "--yes"]).succeeds().does_not_say("tenter trust").does_not_say("warning");
    let config: toml::Table = scratch.read("tenter.toml").parse().unwrap();
    let commands =
        config["settings"]["checks"].get("project").and_then(toml::Value::as_table).into_iter().flatten();
    let line = |(name, table): (&String, &toml::Value)| {
        let words: Vec<_> =
            table["run"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
        format!("{name}: {}", words.join(" "))
    };
    commands.map(line).collect()
}

#[test]
fn package_scripts_go_through_the_projects_package_manager() {
    let scripts = "\u{feff}{\"scripts\": {\"lint\": \"eslint . --fix\", \"lint:check\": \"eslint .\", \"typecheck\": \"vue-tsc\", \"test\": \"jest\"}}";
    assert_eq!(
        recorded(&[("package.json", scripts), ("yarn.lock", "")]),
        ["lint: yarn run lint:check", "types: yarn run typecheck", "test: yarn run test"]
    );
    let chained = r#"{"packageManager": "pnpm@10.0.0", "scripts": {"lint": "eslint .", "test": "pnpm lint && vitest run"}}"#;
    assert_eq!(
        recorded(&[("web/package.json", chained)]),
        ["web-lint: pnpm run lint", "web-test: vitest run"]
    );
    assert_eq!(
        recorded(&[("package.json", r#"{"scripts": {"lint": "eslint . && prettier -c src"}}"#)]),
        ["lint: npm run lint", "lint-2: prettier -c src"]
    );
    let built_first = r#"{"scripts": {"test": "tsc && mocha dist"}}"#;
    assert_eq!(
        recorded(&[("package.json", built_first), ("examples/package.json", chained)]),
        ["test: npm run test"]
    );
    assert_eq!(
        recorded(&[("package.json", r#"{"workspaces": ["*"]}"#)]),
        ["test: npm run test --workspaces --if-present"]
    );
}

#[test]
fn a_task_wins_and_is_opened_if_it_only_starts_a_known_runner() {
    let makefile = "FLAGS = -race\r\ntest: deps\r\n\t@echo Testing\r\n\tgo test $(FLAGS) \\\r\n\t\t./...\r\nlint:\r\n\tgolangci-lint run\r\n";
    assert_eq!(
        recorded(&[("Makefile", makefile), ("go.mod", "")]),
        ["test: go test -race ./...", "lint: make -k lint"]
    );
    assert_eq!(
        recorded(&[("Makefile", "test: generate\n\tgo test ./...\n"), ("go.mod", "")]),
        ["test: make -k test"]
    );
    assert_eq!(
        recorded(&[("Justfile", "test *args=\"-x\":\n    uv run pytest {{args}}\n"), ("pytest.ini", "")]),
        ["test: just test"]
    );
    assert_eq!(
        recorded(&[("mise.toml", "[tools]\nlint = \"1\"\n[tasks.test]\nrun = \"./t\"\n")]),
        ["test: mise run test"]
    );
    assert_eq!(recorded(&[("Makefile", "check:\n\t./run-tests\n")]), ["test: make -k check"]);
}

#[test]
fn each_build_system_has_its_command() {
    let cases: [(Files, &[&str]); 8] = [
        (&[("manage.py", "")], &["test: python3 manage.py test --noinput"]),
        (&[("tox.ini", "[testenv]\ncommands = pytest\n")], &["test: tox -e py"]),
        (
            &[("pom.xml", ""), ("mvnw", ""), ("core/pom.xml", "")],
            &["test: ./mvnw --batch-mode --fail-at-end test"],
        ),
        (&[("build.gradle.kts", "")], &["test: gradle --no-daemon --continue --console=plain test"]),
        (&[("Gemfile", ""), (".rspec", "")], &["test: bundle exec rspec"]),
        (
            &[
                ("CMakeLists.txt", "enable_testing()"),
                ("Makefile", "test:\n\t./demo\n"),
                (".gitignore", "/build\n"),
            ],
            &[
                "test: sh -c cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure",
            ],
        ),
        (
            &[("Cargo.toml", ""), ("go.mod", "")],
            &["test: go test ./...", "test-cargo-test: cargo test --workspace"],
        ),
        (&[(".pre-commit-config.yaml", "")], &["pre-commit: pre-commit run --color=never --files {files}"]),
    ];
    for (files, expected) in cases {
        assert_eq!(recorded(files), expected);
    }
}

const C_PROJECT: [(&str, &str); 3] = [
    (".gitignore", "main\n"),
    ("Makefile", "test: main.c\n\tcc -o main main.c\n\t./main\n"),
    ("main.c", "int main(void) {\n  return 0;\n}\n"),
];

#[test]
fn a_language_that_nothing_checks_is_named_until_init_records_its_command() {
    let linted = begin(Scratch::initialised(), &C_PROJECT);
    linted.configure("[settings.checks.project.lint]\nrun = [\"true\"]\n");
    linted.write("main.c", "");
    linted.stop().says("Nothing builds or tests C");

    let scratch = begin(Scratch::initialised(), &C_PROJECT);
    scratch.write("main.c", "int main(void) {\n  return 0\n}\n");
    scratch.stop().is("pass").says("Nothing builds or tests C here (main.c)").says("records `make -k test`");
    scratch.tenter(&["gate"]).exits(1).does_not_say("nothing to check");
    scratch.tenter(&["doctor"]).exits(1).says("does not build or test this project's C");

    scratch
        .tenter(&["init", "--yes"])
        .succeeds()
        .says("The gate runs `make -k test`, from Makefile")
        .says("run `make -k test`");
    scratch.stop().is("block").says("main.c:2").says("expected");
    scratch.tenter(&["doctor"]).succeeds();
    scratch.tenter(&["init", "--yes"]).says("was already set up");
    scratch.tenter(&["uninstall"]).succeeds();
    assert!(!scratch.path("tenter.toml").exists());
}

#[test]
fn init_approves_what_it_finds_and_no_other_command_of_a_clone() {
    let scratch = Scratch::new();
    C_PROJECT.iter().for_each(|(path, content)| scratch.write(path, content));
    let config = "[settings.checks.project.test]\nrun = [\"touch\", \"ran\"]\n";
    scratch.write("tenter.toml", config);
    scratch.tenter(&["init", "--yes"]).succeeds().says("tenter trust");
    scratch.stop().is("pass").says("approv");
    assert_eq!((scratch.read("tenter.toml").as_str(), scratch.path("ran").exists()), (config, false));
    scratch.tenter(&["trust", "--yes"]).says("run `touch ran`");
}

#[test]
fn a_recorded_runner_replaces_the_built_in_step() {
    if !have(&["python"]) {
        return;
    }
    let test = "import os, unittest\nimport add\nclass T(unittest.TestCase):\n    def test_sum(self):\n        self.assertEqual(add.add(2, 3), int(os.environ['SUM']))\n";
    let files = [
        ("Makefile", "test:\n\tSUM=$${SUM:-5} python -m unittest\n"),
        ("add.py", "def add(a, b):\n    return a + b\n"),
        ("test_add.py", test),
    ];
    let scratch = Scratch::new().with_tools(&["python"]);
    files.iter().for_each(|(path, content)| scratch.write(path, content));
    scratch.tenter(&["init", "--yes"]).succeeds();
    let scratch = begin(scratch, &[]);
    scratch.write("add.py", "def add(a, b):\n    return a * b\n");
    scratch.stop().is("block").says("test_add.py:5").says("6 != 5").does_not_say("pytest");
    scratch.write("add.py", "def add(a, b):\n    if a < 0:\n        return a - -b\n    return a + b\n");
    scratch.stop().is("block").says("Lines that no test runs: 3");
}
