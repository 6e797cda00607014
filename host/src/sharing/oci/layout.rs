//! The documents in a registry: the CNCF layout for WebAssembly, and signatures as its referrers.
//!
//! None has a time in it. Publishing a file again gives the same manifest, which so keeps its signatures.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::digest::Digest;
use crate::error::{Context, Error, Result};
use crate::manifest::Manifest;
use crate::manifest::component::Outline;
use crate::sharing::bundle;

pub(super) const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
pub(super) const INDEX: &str = "application/vnd.oci.image.index.v1+json";
pub(super) const EMPTY: &str = "application/vnd.oci.empty.v1+json";
pub(super) const EMPTY_CONFIG: &[u8] = b"{}";
const WASM_CONFIG: &str = "application/vnd.wasm.config.v0+json";
const WASM_LAYER: &str = "application/wasm";

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Layer {
    pub media_type: String,
    pub digest: Digest,
}

pub(super) fn layers_of(oci_manifest: &[u8]) -> Result<Vec<Layer>> {
    #[derive(Deserialize)]
    struct Document {
        #[serde(default)]
        layers: Vec<Layer>,
    }
    let document: Document =
        serde_json::from_slice(oci_manifest).context("the OCI manifest cannot be read")?;
    Ok(document.layers)
}

pub(crate) fn component_of(oci_manifest: &[u8]) -> Result<Layer> {
    match layers_of(oci_manifest)?.as_slice() {
        [layer] if layer.media_type == WASM_LAYER => Ok(layer.clone()),
        _ => Err(Error::new(format_args!("it is not a plugin, which has one layer, of type {WASM_LAYER}"))),
    }
}

pub(super) fn descriptor(media_type: &str, bytes: &[u8]) -> Value {
    json!({ "mediaType": media_type, "digest": Digest::of(bytes), "size": bytes.len() })
}

pub(super) fn config(component: &[u8], name: &str) -> Result<String> {
    let outline = Outline::of(component, name)?;
    let config = json!({
        // Some readers require the field.
        "created": "1970-01-01T00:00:00Z",
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [Digest::of(component)],
        "component": { "exports": outline.exports, "imports": outline.imports },
    });
    Ok(config.to_string())
}

pub(super) fn plugin_manifest(component: &[u8], config: &str, plugin: &Manifest) -> String {
    let mut layer = descriptor(WASM_LAYER, component);
    // `oras pull` writes only layers that have a title.
    layer["annotations"] = json!({ "org.opencontainers.image.title": format!("{}.wasm", plugin.name) });
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": MANIFEST,
        "config": descriptor(WASM_CONFIG, config.as_bytes()),
        "layers": [layer],
        "annotations": {
            "org.opencontainers.image.version": plugin.version,
            "org.opencontainers.image.description": plugin.description,
        },
    });
    manifest.to_string()
}

pub(super) fn signature_manifest(signature: &[u8], subject: &str) -> String {
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": MANIFEST,
        "artifactType": bundle::MEDIA_TYPE,
        "config": descriptor(EMPTY, EMPTY_CONFIG),
        "layers": [descriptor(bundle::MEDIA_TYPE, signature)],
        "subject": descriptor(MANIFEST, subject.as_bytes()),
    });
    manifest.to_string()
}

pub(super) fn index(manifests: &[Value]) -> String {
    json!({ "schemaVersion": 2, "mediaType": INDEX, "manifests": manifests }).to_string()
}
