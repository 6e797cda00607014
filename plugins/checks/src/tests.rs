use std::collections::BTreeSet;

use serde_json::Value;
use tenter_sdk::Level;
use tenter_sdk::testing::FakeHost;

use crate::output::{self, Printed, Problem};
use crate::settings::{Settings, regex};
use crate::tools::NamedOrOwn;

fn manifest() -> Value {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut text = std::fs::read_to_string(root.join("plugin.toml")).unwrap();
    for part in std::fs::read_dir(root.join("plugin.d")).unwrap() {
        text += &std::fs::read_to_string(part.unwrap().path()).unwrap();
    }
    toml::from_str(&text).unwrap()
}

fn edited_script() -> FakeHost {
    FakeHost::edited("run.sh", "echo\n").settings(manifest()["defaults"].clone())
}

#[test]
fn every_table_is_whole() {
    edited_script().install();
    let settings = Settings::load().unwrap();
    let mut patterns: Vec<String> = Vec::new();
    for language in settings.languages.values() {
        patterns.extend(language.values.values().map(|value| value.pattern.clone()));
        patterns.extend(
            [&language.unmeasured_files, &language.unmeasured_from, &language.test_files]
                .into_iter()
                .flatten()
                .cloned(),
        );
        for name in language.steps.values().flat_map(|step| &step.choices) {
            assert!(!settings.tool(name).unwrap().install.is_empty(), "{name}");
        }
    }
    for name in settings.tools.keys() {
        let tool = settings.tool(name).unwrap();
        for other in tool.instead.values().chain(&tool.stands_for).chain(&tool.select_with).chain(&tool.first)
        {
            settings.tool(other).unwrap();
        }
        for parser in tool.findings.iter().flatten() {
            let NamedOrOwn::Named(parser) = parser else { panic!("{name} has a parser without a name") };
            settings.parser(parser).unwrap();
        }
        let signs = [tool.when, tool.workspace_when, tool.only_with, tool.unless]
            .into_iter()
            .chain(tool.coverage.map(|source| source.scoped));
        patterns.extend(signs.flat_map(|signs| signs.into_values()));
        patterns.extend(
            [tool.missing, tool.nothing_to_do, tool.aborts, tool.mentioned, tool.idle_if_mentioned]
                .into_iter()
                .flatten(),
        );
    }
    for pattern in patterns {
        regex(&pattern).unwrap();
    }
}

#[test]
fn every_parser_reads_the_real_output_of_its_tool() {
    edited_script().install();
    let settings = Settings::load().unwrap();
    let mut untested: BTreeSet<_> = settings.parsers.keys().cloned().collect();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures")).unwrap() {
        let file = file.unwrap().path();
        if file.extension().unwrap() != "txt" {
            continue;
        }
        let (name, text) =
            (file.file_prefix().unwrap().to_str().unwrap(), std::fs::read_to_string(&file).unwrap());
        edited_script().file("/out/tests.json", &text).install();
        let printed = Printed {
            text: &text,
            stdout: text.as_bytes(),
            out: "/out",
            folder: "",
            root: "/project",
            saw_deleted: &|_| false,
        };
        let problems = output::parse(&settings.parser(name).unwrap(), &printed).unwrap();
        let line_of = |problem: &Problem| problem.line.map(|line| line.to_string()).unwrap_or_default();
        let mut found: Vec<_> = problems
            .iter()
            .map(|one| format!("{}|{}|{}", one.path.as_deref().unwrap_or(""), line_of(one), one.rule))
            .collect();
        found.sort();
        let expected = std::fs::read_to_string(file.with_extension("expected")).unwrap();
        assert_eq!(found, expected.lines().collect::<Vec<_>>(), "{}", file.display());
        untested.remove(name);
    }
    assert_eq!(untested, BTreeSet::new());
}

#[test]
fn a_failure_that_names_no_place_is_not_a_pass() {
    edited_script().file(".shellcheckrc", "").program("shellcheck", 3, "out of memory").install();
    let findings = crate::run("shell-edit").unwrap();
    assert_eq!(findings.len(), 1);
    assert_eq!(findings[0].level, Level::Error);
    assert_eq!(findings[0].message, "shellcheck failed with status 3.\nout of memory");
}

#[test]
fn a_misspelt_step_is_named() {
    let mut settings = manifest()["defaults"].clone();
    settings["languages"]["shell"]["steps"]["lnit"] = serde_json::json!({ "enabled": false });
    edited_script().settings(settings).install();
    let error = crate::run("shell-edit").unwrap_err().to_string();
    assert!(error.contains("`lnit`") && error.contains("format, formatted, lint"), "{error}");
}
