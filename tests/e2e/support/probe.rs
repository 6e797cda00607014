//! The guest of `tests/guests/probe`, under any manifest.

use std::process::Command;
use std::sync::LazyLock;

use wasm_encoder::{ComponentSection, CustomSection};

use super::{Run, Scratch, repository};

static COMPONENT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let built = Run::of(&mut Command::new(repository().join("scripts/build-probe")), b"").succeeds();
    std::fs::read(built.stdout.trim()).unwrap()
});

/// Each different manifest is compiled anew, so tests share a few and vary the settings.
pub fn probe(manifest: &str) -> Vec<u8> {
    let mut component = COMPONENT.clone();
    let section = CustomSection { name: "tenter.manifest".into(), data: manifest.as_bytes().into() };
    section.append_to_component(&mut component);
    component
}

impl Scratch {
    /// As in a fresh clone: the files stay, and nothing is approved.
    pub fn forget_approvals(&self) {
        std::fs::remove_dir_all(self.home.join(".local/state/tenter/approvals")).unwrap();
    }

    /// Installs and approves the probe. `rest` is its manifest after the name and the version.
    #[track_caller]
    pub fn add_probe(&self, name: &str, rest: &str) {
        let file = format!("plugins/{name}.wasm");
        self.write(&file, probe(&format!("name = {name:?}\nversion = \"1.0.0\"\n{rest}")));
        self.tenter(&["add", &file, "--yes"]).succeeds();
    }
}
