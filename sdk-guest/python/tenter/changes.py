"""The files that a check is about: those just edited, or those that the agent touched."""

from dataclasses import dataclass

from wit_world.imports import changes as _raw

from ._host import attempt


@dataclass(frozen=True)
class ChangedFile:
    path: str
    """Relative to the project."""
    deleted: bool


def files() -> list[ChangedFile]:
    """The changed files that match the running handler's `files`."""
    return [ChangedFile(file.path, file.deleted) for file in attempt(_raw.files)]


def paths() -> list[str]:
    """The paths of the changed files that still exist."""
    return [file.path for file in files() if not file.deleted]


def lines(path: str) -> list[range]:
    """The lines of the file, as it is now, that are new or changed. They are counted from 1."""
    return [range(span.first, span.last + 1) for span in attempt(_raw.lines, path)]


def compare_with(revision: str) -> None:
    """In a command, compares with the point where HEAD left this git revision."""
    attempt(_raw.compare_with, revision)


def retries() -> int:
    """How many times in a row the end of this turn has been held."""
    return _raw.retries()
