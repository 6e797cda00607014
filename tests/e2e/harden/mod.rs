//! `tenter harden`, with the real engines on small projects.

mod fuzzing;
mod languages;
mod runs;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Run, Scratch, tools_folder};

/// Everything under a folder but `.git`, ignored files included. Links are not followed.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != ".git")
    {
        let kind = entry.file_type().unwrap();
        if kind.is_dir() {
            found.extend(contents(&entry.path()));
        }
        found.insert(entry.path(), if kind.is_file() { fs::read(entry.path()).unwrap() } else { Vec::new() });
    }
    found
}

/// Also checks that the working tree stays as it was. The budget leaves room for a busy machine.
#[track_caller]
fn harden(scratch: &Scratch, arguments: &[&str]) -> Run {
    let before = contents(&scratch.project);
    let run = scratch.tenter(&[["harden", "--budget", "900"].as_slice(), arguments].concat());
    let after = contents(&scratch.project);
    let changed: Vec<_> =
        before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)).collect();
    assert!(changed.is_empty(), "the working tree changed: {changed:?}");
    run
}

#[track_caller]
fn report(scratch: &Scratch, arguments: &[&str], exit: i32) -> Value {
    harden(scratch, &[["--json"].as_slice(), arguments].concat()).exits(exit).json()
}

#[track_caller]
fn assert_not_scored(scratch: &Scratch, kind: &str, says: &str) {
    let report = report(scratch, &["--min-score", "0"], 1);
    assert_eq!(report["problems"][0]["kind"], kind, "{report:#}");
    assert!(report["problems"][0].to_string().contains(says), "{report:#}");
    assert!(report["score"].is_null(), "{report:#}");
}

fn go_project() -> Scratch {
    let scratch =
        Scratch::initialised().with_tools(&["go"]).with_env("GOCACHE", tools_folder("go").join("cache"));
    scratch.write("service/go.mod", "module example.com/service\n\ngo 1.21\n");
    scratch
}

const PYTHON_CODE: &str = "def is_adult(age):\n    return age >= 18\n";
const PYTHON_REAL_TEST: &str =
    "from age import is_adult\ndef test_age():\n    assert [is_adult(17), is_adult(18)] == [False, True]\n";
const PYTHON_EMPTY_TEST: &str = "from age import is_adult\ndef test_age():\n    is_adult(30)\n";

fn python_project(test: &str) -> Scratch {
    let scratch = Scratch::initialised().with_tools(&["python"]);
    scratch.write("age.py", PYTHON_CODE);
    scratch.write("test_age.py", test);
    scratch
}

const CARGO_MANIFEST: &str =
    "[package]\nname = \"sample\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n";
