//! The manifest's place in a component, and whether a file is a plugin at all. Nothing here compiles it.

use tenter_core::error::{Context, Error, Result};
use tenter_core::limits;
use tenter_core::release::{WIT_PACKAGE, WIT_VERSION};
use tenter_core::toml_file::TomlFile;
use wasm_encoder::{ComponentSection, CustomSection};
use wasmparser::{Encoding, Parser, Payload};

use crate::catalog::Catalog;
use crate::manifest::Manifest;
use crate::validation::parse_manifest;

const SECTION: &str = "tenter.manifest";
const HEADER_BYTES: usize = 8;

/// The top level of a component.
#[derive(Default)]
pub struct Outline<'a> {
    pub manifest: Option<&'a [u8]>,
    pub imports: Vec<&'a str>,
    pub exports: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    /// `name` is what messages call the file.
    pub fn of(bytes: &'a [u8], name: &str) -> Result<Self> {
        if bytes.len() > limits::PLUGIN_BYTES {
            let most = limits::PLUGIN_BYTES >> 20;
            return Err(Error::new(format_args!("{name} is larger than the {most} MB that a plugin may be")));
        }
        if !bytes.starts_with(b"\0asm") {
            let error = Error::new(format_args!("{name} is not a WebAssembly file"));
            return Err(error.hint("Give the .wasm file that `tenter plugin build` writes."));
        }
        let damaged = format!("{name} is damaged or cut off");
        let (mut outline, mut depth) = (Self::default(), 0);
        for payload in Parser::new(0).parse_all(bytes) {
            match payload.context(&damaged)? {
                Payload::Version { encoding: Encoding::Module, .. } if depth == 0 => {
                    let error =
                        Error::new(format_args!("{name} is a core WebAssembly module, not a component"));
                    return Err(
                        error.hint("Build it for wasm32-wasip2, or wrap it with `wasm-tools component new`.")
                    );
                }
                Payload::Version { .. } => depth += 1,
                Payload::End(_) => depth -= 1,
                Payload::CustomSection(section) if depth == 1 && section.name() == SECTION => {
                    if outline.manifest.is_some() {
                        return Err(Error::new(format_args!("{name} has two manifests")));
                    }
                    outline.manifest = Some(section.data());
                }
                Payload::ComponentImportSection(imports) if depth == 1 => {
                    for import in imports {
                        outline.imports.push(import.context(&damaged)?.name.name);
                    }
                }
                Payload::ComponentExportSection(exports) if depth == 1 => {
                    for export in exports {
                        outline.exports.push(export.context(&damaged)?.name.name);
                    }
                }
                _ => {}
            }
        }
        Ok(outline)
    }

    pub fn manifest_file(&self, name: &str) -> Result<TomlFile> {
        let missing = || {
            Error::new(format_args!("{name} is a component without a tenter manifest"))
                .hint("Put it beside a plugin.toml and run `tenter plugin build`.")
        };
        let label = format!("the manifest of {name}");
        let text = str::from_utf8(self.manifest.ok_or_else(missing)?).context(&label)?;
        Ok(TomlFile::new(label, text))
    }

    fn check_wit_version(&self, name: &str) -> Result<()> {
        let ours = semver::Version::parse(WIT_VERSION).context("the WIT version")?;
        let interfaces = self.imports.iter().chain(&self.exports).filter(|id| id.starts_with(WIT_PACKAGE));
        for version in interfaces.filter_map(|id| semver::Version::parse(id.split_once('@')?.1).ok()) {
            let built_for = format!("{}@{version}, and this tenter has {ours}", WIT_PACKAGE);
            if (version.major, version.minor) > (ours.major, ours.minor) {
                let error = Error::new(format_args!("{name} was built for a newer WIT, {built_for}"));
                return Err(error.hint(tenter_core::release::UPGRADE_HINT));
            }
            if version.major < ours.major {
                let error = Error::new(format_args!("{name} was built for an unreleased WIT, {built_for}"));
                return Err(error.hint("Build it again with this tenter's SDK."));
            }
        }
        Ok(())
    }
}

/// The manifest of a component that this tenter can run. `name` is what messages call the file.
pub fn read_manifest(bytes: &[u8], name: &str, catalog: &Catalog) -> Result<Manifest> {
    let outline = Outline::of(bytes, name)?;
    outline.check_wit_version(name)?;
    let manifest = parse_manifest(&outline.manifest_file(name)?, catalog)?;
    for (kind, handler) in manifest.handlers() {
        let interface = format!("{}/{}", WIT_PACKAGE, kind.name());
        if !outline.exports.iter().any(|id| id.split('@').next() == Some(&interface)) {
            let declared = format!("the {} `{}`", kind.name(), handler.name);
            let error =
                Error::new(format_args!("{name} declares {declared} but does not export {interface}"));
            return Err(error.hint("Export it from the code, or take it out of plugin.toml."));
        }
    }
    Ok(manifest)
}

/// The component with this manifest in place of any that it had.
pub fn with_manifest(bytes: &[u8], name: &str, manifest: &str) -> Result<Vec<u8>> {
    Outline::of(bytes, name)?;
    let mut output = bytes[..HEADER_BYTES].to_vec();
    let mut reader = wasmparser::BinaryReader::new(&bytes[HEADER_BYTES..], 0);
    while !reader.eof() {
        let start = HEADER_BYTES + reader.current_position();
        let id = reader.read_u8().context(name)?;
        let mut body = reader.read_reader().context(name)?;
        if id != 0 || body.read_string().context(name)? != SECTION {
            output.extend(&bytes[start..HEADER_BYTES + reader.current_position()]);
        }
    }
    CustomSection { name: SECTION.into(), data: manifest.as_bytes().into() }.append_to_component(&mut output);
    Ok(output)
}
