//! The host's other parsers: agents' payloads and edits, components and their manifests, registry
//! references, and text that is shown or logged.

#![no_main]

mod agents;
mod components;
mod registries;
mod shown;

use tenter_fuzz::{fields, kind};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((kind, body)) = kind(input) else { return };
    match (kind, fields(body).as_slice()) {
        ("payload", _) => agents::read_payload(body),
        ("patch", [present, patch]) => agents::apply_patch(present, patch),
        ("edit", [present, old, new]) => agents::edit(present, old, new),
        ("notebook", [present, input]) => agents::edit_notebook(present, input),
        ("component", _) => components::read(body),
        ("manifest", [text]) => components::read_manifest(text),
        ("reference", [text]) => registries::read_reference(text),
        ("text", [text]) => shown::show(text),
        _ => {}
    }
});
