//! The host's shell analysis. The SDK's types stand in for wasmtime's, as both come from one WIT.

#[path = "../../../host/src/shell/mod.rs"]
mod shell;

use std::path::Path;

use tenter_sdk as wit;

/// Runs nothing. A glob in the line lists the names in real folders.
pub fn analyse(line: &str, folder: &Path) -> wit::shell::Analysis {
    let (home, temp) = (Path::new("/home/user"), Path::new("/tmp"));
    shell::analyse(line, &shell::Surroundings { folder, home, temp })
}
