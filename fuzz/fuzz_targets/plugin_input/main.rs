//! What the rules, checks and learn plugins parse: packs and their patterns, coverage reports, the output of
//! tools, and prompts.

#![no_main]
#![allow(dead_code, reason = "the plugins' files hold more than their parsers")]

mod packs;
mod reports;

#[path = "../../../plugins/rules/src/pack.rs"]
mod pack;
#[path = "../../../plugins/rules/src/pattern.rs"]
mod pattern;
#[path = "../../../plugins/rules/src/re2.rs"]
mod re2;

#[path = "../../../plugins/checks/src/coverage.rs"]
mod coverage;
#[path = "../../../plugins/checks/src/folders.rs"]
mod folders;
#[path = "../../../plugins/checks/src/output.rs"]
mod output;
#[path = "../../../plugins/checks/src/plan.rs"]
mod plan;
#[path = "../../../plugins/checks/src/settings.rs"]
mod settings;

#[path = "../../../plugins/learn/src/detect.rs"]
mod detect;
#[path = "../../../plugins/learn/src/prose.rs"]
mod prose;

use tenter_fuzz::{assert_words_are_in, fields, kind};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((kind, body)) = kind(input) else { return };
    match (kind, fields(body).as_slice()) {
        ("pack", [text]) => packs::read(text),
        ("pattern", [written, text]) => packs::search(written, text),
        ("coverage", [tool, report]) => reports::read_coverage(tool, report),
        ("output", [tool, text]) => reports::read_output(tool, text),
        ("prompt", [prompt]) => read_prompt(prompt),
        _ => {}
    }
});

/// A correction is in the user's own words.
fn read_prompt(prompt: &str) {
    for correction in detect::corrections(prompt).expect("any prompt can be read") {
        assert!(!correction.trim().is_empty());
        assert_words_are_in(&correction, prompt);
    }
}
