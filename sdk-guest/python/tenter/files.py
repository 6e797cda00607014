"""Files, under the `read` and `write` grants. A relative path starts at the project root."""

from os import PathLike, fspath

from wit_world.imports import files as _raw

from ._host import attempt, decode, encode


def read_bytes(path: str | PathLike[str]) -> bytes | None:
    """None if there is no such file."""
    return attempt(_raw.read, fspath(path))


def read_text(path: str | PathLike[str]) -> str | None:
    """None if there is no such file. Bytes that are not UTF-8 are replaced."""
    content = read_bytes(path)
    return None if content is None else decode(content)


def read_start(path: str | PathLike[str], most: int) -> bytes | None:
    """The first `most` bytes of a file of any size. None if there is no such file."""
    return attempt(_raw.read_start, fspath(path), most)


def write(path: str | PathLike[str], content: str | bytes) -> None:
    """Replaces the file in one step, and creates its folders."""
    attempt(_raw.write, fspath(path), encode(content))


def find(glob: str) -> list[str]:
    """The readable project files that match a glob, sorted, less those that git ignores."""
    return attempt(_raw.find, glob)


def scratch() -> str:
    """A private folder that needs no grant and is deleted after the event."""
    return attempt(_raw.scratch)
