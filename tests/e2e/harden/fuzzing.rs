//! The fuzz targets of touched packages run, and a failure fails the run whatever the score.

use serde_json::json;

use super::{CARGO_MANIFEST, go_project, harden, report};
use crate::support::{Scratch, have, tools_folder};

fn go_fuzz_test(name: &str, body: &str) -> String {
    let function =
        format!("func {name}(f *testing.F) {{\n\tf.Fuzz(func(t *testing.T, text string) {{ {body} }})\n}}");
    format!("package text\n\nimport \"testing\"\n\n{function}\n")
}

#[test]
fn go() {
    if !have(&["go"]) {
        return;
    }
    let scratch = go_project();
    scratch.write("service/untouched/text_test.go", go_fuzz_test("FuzzUntouched", "t.Fail()"));
    scratch.commit("Old code");

    scratch.write(
        "service/text/text_test.go",
        go_fuzz_test("FuzzText", "if len(text) > 2 { t.Fatal(\"too long\") }"),
    );
    harden(&scratch, &["--min-score", "0"])
        .exits(1)
        .says("FuzzText in service/text: FAILED")
        .says("too long")
        .says("go test fuzz v1")
        .does_not_say("FuzzUntouched");

    scratch.configure("[settings.harden]\nfuzz-seconds = 1\n");
    scratch.write("service/text/text_test.go", go_fuzz_test("FuzzText", ""));
    harden(&scratch, &[]).succeeds().says("FuzzText in service/text: no failure");
}

const FUZZ_MANIFEST: &str = r#"[package]
name = "sample-fuzz"
version = "0.0.0"
edition = "2021"
metadata.cargo-fuzz = true

[dependencies]
libfuzzer-sys = "0.4"
sample.path = ".."

[[bin]]
name = "lengths"
path = "lengths.rs"

[workspace]
"#;

#[test]
fn cargo_fuzz() {
    let groups = ["mutation-rust", "mutation-fuzz"];
    if !have(&groups) {
        return;
    }
    let scratch = Scratch::initialised().with_tools(&groups).with_rust();
    let tools = tools_folder("mutation-fuzz");
    let (vendor, library) = (json!(tools.join("vendor")), json!(tools.join("libfuzzer.a")));
    scratch.write(
        ".cargo/config.toml",
        format!(
            "source.crates-io.replace-with = \"local\"\nsource.local.directory = {vendor}\n\
             env.CUSTOM_LIBFUZZER_PATH = {library}\n"
        ),
    );
    scratch.write("Cargo.toml", CARGO_MANIFEST);
    scratch
        .write("src/lib.rs", "pub fn check(data: &[u8]) {\n    assert!(data.len() < 3, \"too long\");\n}\n");
    scratch.write("fuzz/Cargo.toml", FUZZ_MANIFEST);
    scratch.write(
        "fuzz/lengths.rs",
        "#![no_main]\nlibfuzzer_sys::fuzz_target!(|data: &[u8]| sample::check(data));\n",
    );

    let report = report(&scratch, &["--min-score", "0"], 1);
    assert_eq!(report["problems"], json!([]));
    let run = &report["fuzz"][0];
    assert_eq!((&run["target"], &run["outcome"]), (&json!("lengths"), &json!("failed")), "{report:#}");
    assert!(run["output"].as_str().unwrap().contains("too long"), "{report:#}");
    assert!(run["input"].as_str().unwrap().starts_with("b\""), "{report:#}");
}
