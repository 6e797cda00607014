//! The tasks of make, just, mise and Task.

use std::collections::BTreeMap;

use tenter_sdk::Result;

use super::runners::{plain_words, test_runner};
use super::{Found, Place};
use crate::settings::regex;

/// Each check, with the names that projects give its task, the surest first.
const ROLES: [(&str, &[&str]); 4] = [
    ("test", &["test", "tests", "test-unit", "unit-test", "check"]),
    ("lint", &["lint", "check"]),
    ("types", &["typecheck", "type-check", "types", "mypy"]),
    ("format", &["format-check", "fmt-check", "check-format", "check-fmt"]),
];

struct Runner {
    files: &'static [&'static str],
    /// With what makes it go on after a failure, which could hide a new one.
    words: &'static [&'static str],
    /// The groups are a task's name, what it depends on, and its recipe.
    task: &'static str,
}

const RUNNERS: [Runner; 4] = [
    Runner {
        files: &["justfile", "Justfile", ".justfile"],
        words: &["just"],
        task: r"^@?([\w-]+)(?: +(?:\*\S+|\$?\w+=\S+|\*\w+=.*?))*:(?:([^=\n].*))?\n((?:[ \t].*\n|\n)*)",
    },
    Runner {
        files: &["mise.toml", ".mise.toml"],
        words: &["mise", "run"],
        task: r#"^\[tasks\."?([\w:-]+)"?\]()\n((?:[^\[\n].*\n|\n)*)|^([\w-]+) *= *()(.+\n)"#,
    },
    Runner {
        files: &["Taskfile.yml", "Taskfile.yaml"],
        words: &["task"],
        task: r"^  ([\w-]+):()(.*\n(?:   .*\n|\n)*)",
    },
    Runner {
        files: &["GNUmakefile", "makefile", "Makefile"],
        words: &["make", "-k"],
        task: r"^([\w-]+) *::?(?:([^=:\n].*))?\n((?:\t.*\n|#.*\n|\n)*)",
    },
];

struct Task {
    needs: Vec<String>,
    recipe: String,
}

pub(super) fn find(place: &Place) -> Result<Vec<Found>> {
    let mut found: Vec<Found> = Vec::new();
    // Such a Makefile is made by another tool, which is the one to run.
    let is_generated = |text: &str| text.contains("CMAKE generated file") || text.contains("SPHINXBUILD");
    for runner in &RUNNERS {
        let Some(file) = place.first(runner.files) else { continue };
        let text = place.text(file).replace("\\\n", " ") + "\n";
        let mut tasks = if is_generated(&text) { BTreeMap::new() } else { tasks_in(runner, &text)? };
        let all_recipes: BTreeMap<_, _> =
            tasks.keys().map(|name| (name.clone(), with_needs(&tasks, name, 3))).collect();
        for (role, names) in ROLES
            .into_iter()
            .filter(|(role, _)| found.iter().all(|other| other.name != *role))
            .collect::<Vec<_>>()
        {
            for name in names {
                let Some((task, whole)) = tasks.get(*name).zip(all_recipes.get(*name)) else { continue };
                let command = Found::new(role, &[runner.words, &[name]].concat(), file)
                    .running(&expanded(whole, &text)?)?;
                let runs_tests = command.replaces.iter().any(|step| step.ends_with(".test"));
                // `check` is the tests in some projects, the linters in others, and both in yet others.
                if *name == "check"
                    && (role == "test")
                        != (runs_tests
                            || (command.replaces.is_empty()
                                && !tasks.contains_key("test")
                                && found.is_empty()))
                {
                    continue;
                }
                let direct = if role == "test" { its_runner(task, &text, file)? } else { None };
                let mut command = direct.unwrap_or_else(|| with_toolchains(command, place));
                command.like.extend(runner.words.contains(&"mise").then_some("mise"));
                found.push(command);
                if *name == "check" {
                    tasks.remove("check");
                }
                break;
            }
        }
    }
    Ok(found)
}

fn tasks_in(runner: &Runner, text: &str) -> Result<BTreeMap<String, Task>> {
    // In mise's file, a one-line task looks like any other key.
    let own_tables = regex(r#"^\[tasks\b.*\n(?:[^\[\n].*\n|\n)*"#)?;
    let only_tasks: String = own_tables.find_iter(text).map(|table| table.as_str()).collect();
    let mut tasks: BTreeMap<String, Task> = BTreeMap::new();
    for groups in
        regex(runner.task)?.captures_iter(if runner.words.contains(&"mise") { &only_tasks } else { text })
    {
        let group =
            |index: usize| groups.get(index).or(groups.get(index + 3)).map_or("", |found| found.as_str());
        let task = tasks.entry(group(1).into()).or_insert(Task { needs: Vec::new(), recipe: String::new() });
        task.needs
            .extend(group(2).split('#').next().unwrap_or_default().split_whitespace().map(String::from));
        task.recipe += group(3);
    }
    Ok(tasks)
}

fn with_needs(tasks: &BTreeMap<String, Task>, name: &str, depth: usize) -> String {
    let Some(task) = tasks.get(name).filter(|_| depth > 0) else { return String::new() };
    task.needs.iter().map(|need| with_needs(tasks, need, depth - 1)).chain([task.recipe.clone()]).collect()
}

/// With make's variables as the file sets them, and the shell's as their defaults.
fn expanded(recipe: &str, file: &str) -> Result<String> {
    let with_defaults = regex(r"\$\$\{\w+:?-([^}]*)\}")?.replace_all(recipe, "$1").into_owned();
    let assignments = regex(r"^(?:export +)?(\w+) *([:?+!]*)= *(.*)")?;
    let value = |groups: &regex_lite::Captures| {
        let (whole, name) = (&groups[0], &groups[1]);
        let set: Vec<_> =
            assignments.captures_iter(file).filter(|assignment| &assignment[1] == name).collect();
        match set.as_slice() {
            _ if whole.starts_with("$$") => whole.to_owned(),
            // Those in capitals that nothing sets may be make's own, such as CC.
            [] if ["CC", "CXX", "MAKE", "CURDIR", "PWD", "HOME"].contains(&name)
                || file.contains("\ninclude ") =>
            {
                whole.to_owned()
            }
            [] => String::new(),
            [only] if &only[2] != "!" => only[3].trim().to_owned(),
            _ => whole.to_owned(),
        }
    };
    Ok(regex(r"\$?\$[({](\w+)[)}]")?.replace_all(&with_defaults, value).into_owned())
}

/// If the task does no more than start a known test runner, that command: it can then select and measure.
fn its_runner(task: &Task, file: &str, source: &str) -> Result<Option<Found>> {
    let only_installs = regex("install|deps|setup|venv")?;
    let recipe = expanded(&task.recipe, file)?;
    let lines = recipe.lines().map(|line| line.trim().trim_start_matches('@'));
    let mut lines = lines.filter(|line| {
        !line.is_empty() && !["#", "echo ", "$(info "].iter().any(|start| line.starts_with(start))
    });
    let sets_variables = regex(r"^(export |set (dotenv|export)|\[env\])")?.is_match(file);
    let (Some(line), None, false) = (lines.next(), lines.next(), sets_variables) else { return Ok(None) };
    let words = plain_words(line).filter(|_| task.needs.iter().all(|need| only_installs.is_match(need)));
    Ok(words.and_then(|(env, run)| {
        let (tool, replaces) = test_runner(&run)?;
        Some(Found { run, env, ..Found::new("test", &[], source).like(tool, replaces) })
    }))
}

/// A recipe that shows nothing of what it runs may need any of the project's toolchains, and stands for their tests.
fn with_toolchains(mut command: Found, place: &Place) -> Found {
    let toolchains: [(&[&str], &str, &[&str]); 4] = [
        (&["pyproject.toml", "setup.py"], "python-managed", &["python.test"]),
        (&["go.mod"], "go", &["go.test"]),
        (&["Cargo.toml"], "rust", &["rust.test", "rust.doctest"]),
        (&["package.json"], "node", &["javascript.test"]),
    ];
    let is_opaque = command.like.is_empty();
    for (_, toolchain, tests) in
        toolchains.into_iter().filter(|(files, ..)| is_opaque && place.first(files).is_some())
    {
        let replaces = if command.name == "test" { tests } else { &[] };
        command = command.like(toolchain, replaces);
    }
    command
}
