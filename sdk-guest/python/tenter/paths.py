"""Where a path leads. This needs no grant."""

from dataclasses import dataclass
from typing import Literal

from wit_world.imports import paths as _raw


@dataclass(frozen=True)
class Place:
    path: str
    """Absolute, with `.` and `..` resolved as text."""
    real: str
    """Absolute, with links followed as far as the path exists."""
    relative: str
    """`real` from the project root: `.` for the root itself, and starting with `..` outside it."""
    zone: Literal["project", "home", "temp", "other"]
    kind: Literal["file", "folder", "device", "missing"]
    tenters_own: bool
    """Whether it is, or is inside, one of `own_paths`."""


def resolve(path: str, folder: str | None = None) -> Place:
    """A relative `path` starts at `folder`, or else at the event's working folder."""
    return Place(**vars(_raw.resolve(path, folder)))


def project() -> str:
    """The project's root, with links followed."""
    return _raw.project()


def home() -> str:
    """The user's home folder, with links followed."""
    return _raw.home()


def own_paths() -> list[str]:
    """The files and folders that tenter's policy depends on, whether or not they exist."""
    return _raw.own_paths()


def stamps(glob: str) -> list[tuple[str, str]]:
    """The existing paths that match a glob without `**`, each with a text that changes when its size or time does.

    Ignored paths match too. A relative glob starts at the project root, and gives relative paths.
    """
    return _raw.stamps(glob)
