//! Rust: cargo's `wasm32-wasip2` target gives a component by itself.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use tenter_core::error::{Error, Result};

use crate::authoring::toolchains::driver::{Build, output_of, read_product};
use crate::console;

const TARGET: &str = "wasm32-wasip2";

pub(super) fn build(build: &Build) -> Result<Vec<u8>> {
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--lib", "--release", "--target", TARGET, "--message-format", "json"]);
    // A first build takes a while, so cargo's own progress goes straight to the user.
    cargo.current_dir(build.folder).stderr(Stdio::inherit());
    let install = format!("Install Rust from https://rustup.rs, then run `rustup target add {TARGET}`.");
    let output = output_of(&mut cargo, &install)?;

    let lines = String::from_utf8_lossy(&output.stdout);
    let messages: Vec<Value> = lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let diagnostics = messages.iter().map(|message| &message["message"]);
    if diagnostics.clone().any(lacks_standard_library) {
        let error = Error::new(format_args!("Rust's {TARGET} target is not installed"));
        return Err(error.hint(format_args!("Run `rustup target add {TARGET}`.")));
    }
    diagnostics.filter_map(|diagnostic| diagnostic["rendered"].as_str()).for_each(console::warn);
    if !output.status.success() {
        return Err(Error::new(format_args!("cargo failed ({})", output.status)));
    }

    // The plugin's own crate is finished last, wherever the target folder is.
    let files = messages.iter().filter_map(|message| message["filenames"].as_array()).flatten();
    match files.filter_map(Value::as_str).rfind(|file| file.ends_with(".wasm")) {
        Some(file) => read_product(Path::new(file)),
        None => Err(Error::new("cargo built no .wasm file")
            .hint("Put `crate-type = [\"cdylib\"]` under [lib] in Cargo.toml.")),
    }
}

fn lacks_standard_library(diagnostic: &Value) -> bool {
    let text = diagnostic["message"].as_str().unwrap_or_default();
    diagnostic["code"]["code"] == "E0463" && (text.contains("`core`") || text.contains("`std`"))
}
