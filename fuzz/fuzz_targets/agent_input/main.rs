//! The host's other parsers: agents' payloads and edits, components and their manifests, registry
//! references, and text that is shown or logged.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the host's files hold more than their parsers")]

mod agents;
mod components;
mod registries;
mod shown;
mod stand_ins;

#[path = "../../../host/src/digest.rs"]
mod digest;
#[path = "../../../host/src/disk.rs"]
mod disk;
#[path = "../../../host/src/error.rs"]
mod error;
#[path = "../../../host/src/event.rs"]
mod event;
#[path = "../../../host/src/limits.rs"]
mod limits;
#[path = "../../../host/src/manifest/mod.rs"]
mod manifest;
#[path = "../../../host/src/patterns.rs"]
mod patterns;
#[path = "../../../host/src/shell/mod.rs"]
mod shell;
#[path = "../../../host/src/text.rs"]
mod text;
#[path = "../../../host/src/toml_file.rs"]
mod toml_file;

use stand_ins::{UPGRADE_HINT, config, grants, network, wit};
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
