//! Components and manifests, which are read before anyone has approved them.

use std::sync::LazyLock;

use tenter_core::toml_file::TomlFile;
use tenter_policy::component::{self, Outline};
use tenter_policy::{Catalog, parse_manifest};

static CATALOG: LazyLock<Catalog> =
    LazyLock::new(|| Catalog { built_ins: &[], capabilities: tenter_runtime::capability_kinds() });

const NAME: &str = "the-file";

pub fn read(bytes: &[u8]) {
    if let Err(error) = component::read_manifest(bytes, NAME, &CATALOG) {
        assert!(error.message().contains(NAME), "{error}");
    }
    let Ok(before) = Outline::of(bytes, NAME) else { return };
    let Ok(changed) = component::with_manifest(bytes, NAME, "new") else { return };
    let after = Outline::of(&changed, NAME).expect("a new manifest damages nothing");
    assert_eq!(after.manifest, Some(b"new".as_slice()));
    assert_eq!((after.imports, after.exports), (before.imports, before.exports));
    assert_eq!(component::with_manifest(&changed, NAME, "new").ok(), Some(changed));
}

pub fn read_manifest(text: &str) {
    match parse_manifest(&TomlFile::new(NAME, text), &CATALOG) {
        Ok(manifest) => {
            assert!(!manifest.name.contains(['/', '.']), "the name becomes a file name");
            assert!(manifest.handlers().all(|(_, handler)| !handler.on.is_empty()), "a handler never runs");
        }
        Err(error) => assert!(error.message().starts_with(NAME), "{error}"),
    }
}
