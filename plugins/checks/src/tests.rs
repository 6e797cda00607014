use serde_json::Value;
use tenter_sdk::Level;
use tenter_sdk::testing::FakeHost;

use crate::settings::{Settings, regex};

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
fn every_step_agrees_with_its_commands() {
    let manifest = manifest();
    edited_script().install();
    let settings = Settings::load().unwrap();
    for language in settings.languages.values() {
        let mut patterns: Vec<String> = language.values.values().map(|value| value.pattern.clone()).collect();
        patterns.extend(language.unmeasured_files.iter().chain(&language.unmeasured_from).cloned());
        for name in language.steps.values().flat_map(|step| &step.tools) {
            let mut tool = settings.tool(name).unwrap();
            let command = manifest["run"].get(name).unwrap_or_else(|| panic!("{name} has no command"));
            let slots = command.get("slots").and_then(Value::as_object);
            let declared: Vec<_> = slots.into_iter().flat_map(|slots| slots.keys().cloned()).collect();
            tool.slots.sort();
            assert_eq!(tool.slots, declared, "{name}");
            assert!(!tool.install.is_empty(), "{name}");
            patterns.extend(tool.when.into_values().chain(tool.missing).chain(tool.nothing_to_do));
            patterns.extend(tool.findings.into_iter().filter_map(|parser| parser.pattern));
        }
        for pattern in patterns {
            regex(&pattern).unwrap();
        }
    }
}

#[test]
fn a_failure_that_names_no_place_is_not_a_pass() {
    edited_script().program("shfmt", 0, "").program("shellcheck", 3, "out of memory").install();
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
