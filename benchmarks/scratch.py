"""Throwaway projects, each with its own home folder, and the programs that run in them."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Process = subprocess.CompletedProcess[bytes]
REPOSITORY = Path(__file__).parent.parent


class BenchmarkError(Exception):
    """Something did other work than was meant, so its time would mislead."""


def describe(process: Process) -> str:
    output = (process.stdout + process.stderr).decode(errors="replace").strip()
    return f"`{shlex.join(process.args)}` exited with {process.returncode}: {output[-2000:] or 'no output'}"


class Scratch:
    def __init__(self, root: Path, search_path: Sequence[Path]) -> None:
        self.root, self.project, self.home = root, root / "project", root / "home"
        self.project.mkdir()
        self.home.mkdir()
        self.env = {
            "PATH": os.pathsep.join(map(str, [*search_path, "/usr/bin", "/bin"])),
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "CLAUDE_PROJECT_DIR": str(self.project),
        }
        self.succeed("git", "init", "--quiet", "--initial-branch=topic")

    def run(self, command: Sequence[str], stdin: bytes = b"") -> Process:
        """Starts the program from PATH, with no shell, and with a pipe on each of its streams."""
        try:
            return subprocess.run(
                command, input=stdin, cwd=self.project, env=self.env, capture_output=True, timeout=900, check=False
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise BenchmarkError(f"cannot run {command[0]}: {error}") from error

    def succeed(self, *command: str, stdin: bytes = b"") -> str:
        process = self.run(command, stdin)
        if process.returncode != 0:
            raise BenchmarkError(describe(process))
        return process.stdout.decode()

    def write(self, path: str | Path, content: str) -> None:
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)

    def configure(self, toml: str) -> None:
        with (self.project / "tenter.toml").open("a") as config:
            config.write(f"\n{toml}\n")

    def commit(self) -> None:
        self.succeed("git", "add", "--all")
        self.succeed("git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-m", "Start")

    def audit_log(self) -> Path:
        return Path(self.succeed("tenter", "log", "--path").strip())

    def use_rust(self) -> None:
        """Makes the developer's own toolchain usable from the scratch home."""
        cargo = shutil.which("cargo")
        if cargo is None:
            raise BenchmarkError("cargo is not on PATH; install Rust")
        self.env["PATH"] += os.pathsep + str(Path(cargo).parent)
        for name, default in (("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo")):
            self.env[name] = os.environ.get(name, str(Path.home() / default))


@dataclass(frozen=True)
class Bench:
    """What a section is given. `folder` is deleted when the section ends."""

    binary: Path
    tenter_dev: Path
    folder: Path
    chosen_runs: int | None

    def runs(self, default: int = 200) -> int:
        return self.chosen_runs or default

    def tools(self, group: str) -> Path:
        """Where scripts/setup-tools put this group."""
        return self.tenter_dev / "tools" / group

    def scratch(self, *prefixes: Path) -> Scratch:
        """An empty git project, with tenter and the `bin` of each prefix on PATH."""
        root = Path(tempfile.mkdtemp(dir=self.folder))
        (root / "bin").mkdir()
        (root / "bin/tenter").symlink_to(self.binary)
        return Scratch(root, [prefix / "bin" for prefix in (root, *prefixes)])

    def initialised(self, *prefixes: Path) -> Scratch:
        """The same under the default policy, with its plugins compiled."""
        scratch = self.scratch(*prefixes)
        scratch.succeed("tenter", "init", "--yes")
        return scratch
