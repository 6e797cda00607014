"""The project as it was before the changes and as it is now, for telling an old failure from a new one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from typing import Literal

from wit_world.imports import snapshots as _raw

from ._host import attempt, decode
from .process import Output, Request, _output, _request

Moment = Literal["start", "now"]
"""At the start every change is taken back, also those that the handler's `files` leave out."""


@dataclass(frozen=True)
class Outcome:
    output: Output
    root: str
    """Where the program saw the project's root. Absolute paths in its output begin with this."""


def has_start() -> bool:
    """False if every file counts as new, as in `tenter gate --all`."""
    return _raw.has_start()


def name_at_start(path: str | PathLike[str]) -> str | None:
    """The path that a file had at the start, which is another if it was moved. None for a new file."""
    return attempt(_raw.name_at_start, fspath(path))


def bytes_at_start(path: str | PathLike[str]) -> bytes | None:
    """What a file held at the start, under the `read` grant. None if there was no such file."""
    return attempt(_raw.read_at_start, fspath(path))


def text_at_start(path: str | PathLike[str]) -> str | None:
    """As `bytes_at_start`. Bytes that are not UTF-8 are replaced."""
    content = bytes_at_start(path)
    return None if content is None else decode(content)


def fingerprint(moment: Moment, globs: str | Iterable[str]) -> str:
    """Equal for any two moments at which the files that match the globs have the same names and content.

    Only readable files count, less those that git ignores. `!` excludes.
    """
    return attempt(_raw.fingerprint, _raw.Moment[moment.upper()], [globs] if isinstance(globs, str) else list(globs))


def run(
    moment: Moment,
    name: str,
    slots: Mapping[str, str | Sequence[str]] | None = None,
    *,
    folder: str | None = None,
    input: str | bytes | None = None,
    timeout: float | None = None,
) -> Outcome:
    """As `process.run`, in a throwaway view of the project: what the program writes there is lost."""
    request = _request(Request(name, slots or {}, folder, input, timeout))
    outcome = attempt(_raw.run, _raw.Moment[moment.upper()], request)
    return Outcome(_output(outcome.output), outcome.root)
