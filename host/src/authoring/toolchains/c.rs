//! C: clang with wasi-libc, and wasm-component-ld, which turns the module into a component of the WIT.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use tenter_core::error::Result;

use crate::authoring::toolchains::driver::{Build, read_product, run};

const INSTALL: &str = "Unpack wasi-sdk (https://github.com/WebAssembly/wasi-sdk/releases) and set WASI_SDK_PATH to its folder. \
    Or install Rust, for its linker, and on Debian 13 run `sudo apt install clang wasi-libc libclang-rt-dev-wasm32`. \
    WASI_SYSROOT names a wasi-libc in another place.";

/// Where package managers put wasi-libc.
const SYSROOTS: [&str; 4] =
    ["/usr", "/usr/share/wasi-sysroot", "/usr/local/share/wasi-sysroot", "/opt/homebrew/share/wasi-sysroot"];

/// What clang prints when the toolchain is at fault, and not the plugin.
const MISSING_PARTS: [&str; 6] = [
    "'stdio.h' file not found",
    "crt1-reactor.o",
    "libclang_rt",
    "unable to execute command",
    "No available targets",
    "--component-type",
];

pub(super) fn build(build: &Build) -> Result<Vec<u8>> {
    let mut clang = compiler();
    clang.args(["--target=wasm32-wasip2", "-mexec-model=reactor", "-std=gnu2x", "-O2", "-s", "-Isdk"]);
    // With the stack first, its overflow traps and does not overwrite data.
    clang.arg("-Wl,-z,stack-size=1048576,--stack-first");
    clang.args(["-Xlinker", "--component-type", "-Xlinker"]).arg(build.write_wit()?);
    clang.args(build.kinds().iter().map(|kind| format!("-DTENTER_EXPORT_{}", kind.name().to_uppercase())));
    // A failed call that goes unnoticed would leave a guard working from uninitialised memory.
    clang.arg("-Werror=unused-result").arg("-Werror=return-type");
    let output = build.work.join("plugin.wasm");
    clang.arg("-o").arg(&output).args(sources(build.folder)).current_dir(build.folder);
    match run(&mut clang, INSTALL) {
        Err(error) if MISSING_PARTS.iter().any(|part| error.message().contains(part)) => {
            Err(error.hint(INSTALL))
        }
        result => result.and_then(|_| read_product(&output)),
    }
}

/// wasi-sdk's clang has all that it needs. Any other is shown where the library and the linker are.
fn compiler() -> Command {
    let folder_in = |name: &str| env::var_os(name).and_then(|path| std::path::absolute(path).ok());
    let mut sysroot = folder_in("WASI_SYSROOT");
    let mut clang = match folder_in("WASI_SDK_PATH") {
        Some(sdk) => Command::new(sdk.join("bin/clang")),
        None => {
            let has_library = |root: &PathBuf| root.join("lib/wasm32-wasip2/libc.a").is_file();
            sysroot = sysroot.or_else(|| SYSROOTS.into_iter().map(PathBuf::from).find(has_library));
            let mut clang = Command::new("clang");
            if let Some(linkers) = rusts_linkers() {
                clang.arg("-B").arg(&linkers).arg("-B").arg(linkers.join("gcc-ld"));
            }
            clang
        }
    };
    if let Some(sysroot) = sysroot {
        clang.arg("--sysroot").arg(sysroot);
    }
    clang
}

fn rusts_linkers() -> Option<PathBuf> {
    let output = Command::new("rustc").args(["--print", "target-libdir"]).output().ok()?;
    let libraries = String::from_utf8(output.stdout).ok()?;
    Some(Path::new(libraries.trim_end()).with_file_name("bin")).filter(|_| output.status.success())
}

/// The C files beside the manifest, and all under `src` and `sdk`. They are relative, as messages should show them.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let escaped = glob::Pattern::escape(&folder.to_string_lossy());
    let patterns = ["*.c", "src/**/*.c", "sdk/*.c"].map(|pattern| format!("{escaped}/{pattern}"));
    let files = patterns.iter().filter_map(|pattern| glob::glob(pattern).ok()).flatten().flatten();
    files.filter_map(|file| Some(Path::new(".").join(file.strip_prefix(folder).ok()?))).collect()
}
