//! Gives a built-in plugin its manifest. `tenter plugin build` cannot: it is built from these plugins.

use std::fs;

use anyhow::{Context, Result};
use wasm_encoder::{ComponentSection, CustomSection};

pub fn add(component: &str, output: &str, manifest_parts: &[&str]) -> Result<()> {
    let mut manifest = Vec::new();
    for part in manifest_parts {
        manifest.extend(read(part)?);
    }
    let mut bytes = read(component)?;
    CustomSection { name: "tenter.manifest".into(), data: manifest.into() }.append_to_component(&mut bytes);
    fs::write(output, bytes).with_context(|| format!("cannot write {output}"))
}

fn read(file: &str) -> Result<Vec<u8>> {
    fs::read(file).with_context(|| format!("cannot read {file}"))
}
