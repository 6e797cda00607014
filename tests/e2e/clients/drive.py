"""Drive a real agent client offline against a scripted model: drive.py CLIENT < script.json

The client runs in the current folder, in a network namespace that has only loopback, with this
process's HOME and PATH and a made-up key. Give it a scratch HOME: its settings are written there, and
scripted tool calls really run.

The script is a JSON object:

    prompt     the user's prompt
    turns      what the model says, in order: {"text": ...} or {"tool": NAME, "input": ...}
    subagents  optional {prompt: turns}, for conversations that open with that prompt
    wrapper    optional words to put before the client's command
    flags      optional words to put after it

It prints a JSON object:

    requests   for each model request, its "conversation" and the text "sent" since the model last spoke
    unplayed   how many turns were never requested
    output     all that the client printed, which is what the user sees
    exit_code  the client's, or null after the timeout
"""

from __future__ import annotations

import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from models import Json, Script, serve

KEY = "made-up-key-for-the-mock"
TIMEOUT_SECONDS = 300
SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1

Launch = tuple[list[str], dict[str, str]]


def claude(url: str) -> Launch:
    command = ["claude", "-p", "--output-format", "stream-json", "--verbose"]
    tools = ["--allowedTools", "Bash,Write,Edit,Read,Agent,mcp__tenter"]
    env = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": url}
    return [*command, *tools], {**env, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}


def codex(url: str) -> Launch:
    folder = Path.home() / ".codex"
    folder.mkdir(exist_ok=True)
    (folder / "config.toml").write_text(f"""
model = "gpt-5.5"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"

[projects.{json.dumps(os.getcwd())}]
trust_level = "trusted"
""")
    # A person trusts hooks in an interactive session. Codex's sandbox is off so that only tenter refuses.
    flags = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
    return ["codex", "exec", "--json", *flags], {"MOCK_KEY": KEY}


def gemini(url: str) -> Launch:
    path = Path.home() / ".gemini/settings.json"
    path.parent.mkdir(exist_ok=True)
    settings = json.loads(path.read_text()) if path.exists() else {}
    settings["security"] = {"auth": {"selectedType": "gemini-api-key"}}
    settings["privacy"] = {"usageStatisticsEnabled": False}
    path.write_text(json.dumps(settings))
    (path.parent / "trustedFolders.json").write_text(json.dumps({os.getcwd(): "TRUST_FOLDER"}))
    command = ["gemini", "--yolo", "--model", "gemini-2.5-pro", "--output-format", "stream-json"]
    return command, {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_NO_RELAUNCH": "true"}


CLIENTS = {"claude": claude, "codex": codex, "gemini": gemini}


def isolate() -> None:
    """Starts this script again in a new network namespace, unless it is in one."""
    if sys.argv[-1] != "--inside":
        as_user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
        os.execvp("unshare", ["unshare", "--net", *as_user, sys.executable, "-B", *sys.argv, "--inside"])
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("drive.py: refusing to run, as this network namespace has more than loopback")
    with socket.socket() as sock:
        fcntl.ioctl(sock, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def run(client_name: str, given: Json) -> Json:
    script = Script(given)
    server = serve(script)
    command, env = CLIENTS[client_name](f"http://127.0.0.1:{server.server_port}")
    inherited = {name: os.environ[name] for name in ("HOME", "PATH")}
    with tempfile.TemporaryDirectory(prefix="drive-", ignore_cleanup_errors=True) as temp:
        client = subprocess.Popen(
            [*given.get("wrapper", []), *command, *given.get("flags", [])],
            env={**inherited, **env, "TMPDIR": temp, "SHELL": "/bin/bash", "LANG": "C.UTF-8"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        exit_code: int | None = None
        try:
            output, _ = client.communicate(given["prompt"], TIMEOUT_SECONDS)
            exit_code = client.returncode
        except (subprocess.TimeoutExpired, KeyboardInterrupt):
            os.killpg(client.pid, signal.SIGKILL)
            output, _ = client.communicate()
    server.shutdown()
    unplayed = sum(len(queue) for queue in script.queues.values())
    return {"requests": script.requests, "unplayed": unplayed, "output": output, "exit_code": exit_code}


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in CLIENTS:
        sys.exit(__doc__)
    isolate()
    print(json.dumps(run(sys.argv[1], json.load(sys.stdin)), indent=2))
