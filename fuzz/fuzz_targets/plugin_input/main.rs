//! What the rules, checks and learn plugins parse: packs and their patterns, coverage reports, the output of
//! tools, and prompts.

#![no_main]

mod packs;
mod reports;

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
    for correction in tenter_learn::corrections(prompt).expect("any prompt can be read") {
        assert!(!correction.trim().is_empty());
        assert_words_are_in(&correction, prompt);
    }
}
