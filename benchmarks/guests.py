"""The plugins that are measured, made and installed with the commands that their authors use."""

import os
import shutil
from pathlib import Path

from .scratch import Bench, Scratch

RUST_FLAGS = "CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS"
TOOL_GROUPS = {"rust": [], "c": ["guest-c"], "ts": ["node", "guest-ts"], "python": ["python", "guest-python"]}


def build_guard(bench: Bench, language: str) -> Path:
    """The scaffolded guard, `LANGUAGE-guard`. It reads each parsed shell line, and denies the program `forbidden`."""
    prefixes = [bench.tools(group) for group in TOOL_GROUPS[language]]
    workshop = bench.scratch(*prefixes)
    # Rust also has the linker that makes a component of C.
    workshop.use_rust()
    workshop.env["WASI_SYSROOT"] = str(bench.tools("guest-c") / "sysroot")
    workshop.env["CARGO_TARGET_DIR"] = str(bench.tenter_dev / "benchmark/guest-target")
    if RUST_FLAGS in os.environ:
        workshop.env[RUST_FLAGS] = os.environ[RUST_FLAGS]
    cache = workshop.home / ".cache/tenter/toolchains"
    cache.mkdir(parents=True)
    for prefix in prefixes:
        for toolchain in prefix.glob("toolchains/*"):
            (cache / toolchain.name).symlink_to(toolchain)

    name = f"{language}-guard"
    workshop.succeed("tenter", "plugin", "new", name, "--lang", language, "--kind", "guard")
    workshop.succeed("tenter", "plugin", "build", name)
    return workshop.project / name / "dist" / f"{name}.wasm"


def install(scratch: Scratch, plugin: Path) -> None:
    (scratch.project / "policy").mkdir(exist_ok=True)
    shutil.copy(plugin, scratch.project / "policy")
    scratch.succeed("tenter", "add", f"policy/{plugin.name}", "--yes")


def install_variant(scratch: Scratch, guard: Path, name: str, conditions: str) -> None:
    """The guard's code under another manifest, which gives it a digest and compiled code of its own."""
    folder = scratch.root / name
    scratch.write(
        folder / "plugin.toml",
        f'format = 1\nname = "{name}"\nversion = "1.0.0"\ndescription = "Denies the program `forbidden`."\n'
        f'[[guard]]\nname = "forbidden"\n{conditions}\n',
    )
    scratch.succeed("tenter", "plugin", "build", str(folder), "--component", str(guard))
    install(scratch, folder / "dist" / f"{name}.wasm")
