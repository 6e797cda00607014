//! The guest of `tests/guests/probe`, under any manifest.

use std::process::Command;
use std::sync::LazyLock;

use super::{Run, Scratch, repository};

static COMPONENT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let built = Run::of(&mut Command::new(repository().join("scripts/build-probe")), b"").succeeds();
    std::fs::read(built.stdout.trim()).unwrap()
});

/// Each different manifest is compiled anew, so tests share a few and vary the settings.
pub fn probe(manifest: &str) -> Vec<u8> {
    let body = [b"\x0ftenter.manifest", manifest.as_bytes()].concat();
    let size =
        (0..5).map(|index| (body.len() >> (7 * index)) as u8 & 0x7f | if index < 4 { 0x80 } else { 0 });
    [COMPONENT.clone(), vec![0], size.collect(), body].concat()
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
