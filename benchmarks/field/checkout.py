"""A checkout that tenter is set up in for a while, with scratch folders for all that tenter stores."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ..scratch import BenchmarkError, Process, describe
from .functions import Edits

GIT = ("git", "-c", "user.name=field", "-c", "user.email=field@example.com", "-c", "core.hooksPath=/dev/null")
LARGEST_FILE = 1 << 20


@dataclass(frozen=True)
class Answer:
    holds: bool
    text: str
    seconds: float


class Checkout:
    def __init__(self, root: Path, tenter: Path, scratch: Path) -> None:
        self.root, self.tenter, self.session = root, tenter, ""
        self.env = {**os.environ, "CLAUDE_PROJECT_DIR": str(root)}
        for kind in ("CONFIG", "STATE", "DATA", "CACHE"):
            (scratch / kind).mkdir()
            self.env[f"XDG_{kind}_HOME"] = str(scratch / kind)
        # The toolchains keep their own caches, or every build would start cold.
        for cache in Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")).glob("*"):
            if cache.name != "tenter":
                (scratch / "CACHE" / cache.name).symlink_to(cache)

    def timed(self, *command: str, stdin: bytes = b"") -> tuple[float, Process]:
        start = time.perf_counter()
        process = subprocess.run(command, input=stdin, cwd=self.root, env=self.env, capture_output=True, check=False)
        return time.perf_counter() - start, process

    def succeed(self, *command: str) -> str:
        _, process = self.timed(*command)
        if process.returncode != 0:
            raise BenchmarkError(describe(process))
        return process.stdout.decode()

    def succeed_timed(self, *command: str) -> float:
        start = time.perf_counter()
        self.succeed(*command)
        return time.perf_counter() - start

    def files(self) -> dict[str, str]:
        """The tracked text files."""
        paths = (self.root / name for name in self.succeed("git", "ls-files", "-z").split("\0"))
        plain = (path for path in paths if path.is_file() and not path.is_symlink())
        contents = {str(path.relative_to(self.root)): path.read_bytes() for path in plain}
        small = {name: data for name, data in contents.items() if len(data) < LARGEST_FILE and b"\0" not in data}
        return {name: data.decode(errors="surrogateescape") for name, data in small.items()}

    def write(self, edits: Edits) -> None:
        for path, text in edits.items():
            (self.root / path).write_bytes(text.encode(errors="surrogateescape"))

    def commit(self) -> str:
        self.succeed(*GIT, "add", "--all")
        self.succeed(*GIT, "commit", "--quiet", "--allow-empty", "--message=Prepare a turn")
        return self.succeed("git", "rev-parse", "HEAD").strip()

    def reset(self, commit: str) -> None:
        self.succeed(*GIT, "reset", "--quiet", "--hard", commit)
        self.succeed(*GIT, "clean", "--quiet", "--force", "-d")

    def hook(self, name: str, **fields: object) -> Answer:
        event = {"session_id": self.session, "transcript_path": "", "cwd": str(self.root), "hook_event_name": name}
        seconds, process = self.timed(str(self.tenter), "hook", stdin=json.dumps(event | fields).encode())
        if process.returncode != 0:
            raise BenchmarkError(describe(process))
        answer = json.loads(process.stdout or "{}")
        text = "\n".join(answer.get(key, "") for key in ("reason", "systemMessage")).strip()
        return Answer(answer.get("decision") == "block", text, seconds)

    def begin_turn(self, session: str) -> None:
        self.session = session
        self.hook("SessionStart", source="startup")
        self.hook("UserPromptSubmit", prompt="Make the change.")

    def turn(self, session: str, edits: Edits) -> Answer:
        """The edits are made by a shell call, so that only the gate sees them."""
        call = {"tool_name": "Bash", "tool_input": {"command": "git apply change.patch"}}
        self.begin_turn(session)
        self.hook("PreToolUse", **call)
        self.write(edits)
        self.hook("PostToolUse", **call, tool_response={})
        return self.hook("Stop", stop_hook_active=False)


@contextmanager
def set_up(root: Path, tenter: Path) -> Iterator[Checkout]:
    """Works on a detached HEAD, and leaves the checkout as it was found."""
    with TemporaryDirectory(prefix="field-", dir=os.environ["TENTER_DEV"]) as scratch:
        checkout = Checkout(root, tenter, Path(scratch))
        if checkout.succeed("git", "status", "--porcelain"):
            raise BenchmarkError("it has uncommitted changes, which the turns would destroy; commit or stash them")
        commit = checkout.succeed("git", "rev-parse", "HEAD").strip()
        branch = checkout.succeed("git", "branch", "--show-current").strip()
        ignored = checkout.succeed("git", "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
        checkout.succeed(*GIT, "checkout", "--quiet", "--detach")
        try:
            checkout.succeed(str(tenter), "init", "--yes")
            # `init` does not approve the commands of a tenter.toml that the checkout already has.
            checkout.succeed(str(tenter), "trust", "--yes")
            yield checkout
        finally:
            # Git may ignore the agent's settings, which a reset would then leave behind.
            if ".claude/" not in ignored:
                checkout.timed(str(tenter), "uninstall")
            checkout.reset(commit)
            checkout.succeed(*GIT, "checkout", "--quiet", branch or commit)
