"""Text for people. `print` writes to the terminal in a command, and to the log elsewhere."""

from wit_world.imports import terminal as _raw


def log(*values: object) -> None:
    """For the plugin's author: shown by `tenter plugin test` and `tenter explain`, and with a failure."""
    _raw.log(" ".join(map(str, values)).encode(errors="replace").decode())


def progress(message: str) -> None:
    """What the plugin is doing now. Shown only on a terminal."""
    _raw.progress(message)


def write(text: str) -> None:
    """Writes to standard output in a command, and to the log elsewhere."""
    _raw.print(text)
