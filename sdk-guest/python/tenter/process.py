"""The programs that the manifest declares under `run`. No shell is involved."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from wit_world.imports import process as _raw

from ._host import HostError, attempt, decode, encode, only, settle


@dataclass(frozen=True)
class Request:
    name: str
    """The key under `run`."""
    slots: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """The value or values for each slot of the argument template."""
    folder: str | None = None
    """The working folder, in the project or the scratch folder. None for the project root."""
    input: str | bytes | None = None
    timeout: float | None = None
    """In seconds."""


@dataclass(frozen=True)
class Output:
    status: int | None
    """None if a signal or the timeout ended it."""
    timed_out: bool
    stdout_bytes: bytes
    """Of very long output, only the start and the end are kept."""
    stderr_bytes: bytes
    duration: float
    """In seconds."""

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def stdout(self) -> str:
        return decode(self.stdout_bytes)

    @property
    def stderr(self) -> str:
        return decode(self.stderr_bytes)


@dataclass(frozen=True)
class Program:
    path: str
    stamp: str
    """Changes when the program's file does, for use in cache keys."""


def run(
    name: str,
    slots: Mapping[str, str | Sequence[str]] | None = None,
    *,
    folder: str | None = None,
    input: str | bytes | None = None,
    timeout: float | None = None,
) -> Output:
    """Runs the command that the manifest calls `name`. Raises if it was refused or could not start."""
    return only(run_all([Request(name, slots or {}, folder, input, timeout)]))


def run_all(requests: Iterable[Request]) -> list[Output | HostError]:
    """Runs the commands side by side. One that was refused or could not start gives its error."""
    return settle(_raw.run([_request(request) for request in requests]), _output)


def run_fixer(
    name: str,
    slots: Mapping[str, str | Sequence[str]] | None = None,
    *,
    ok: Iterable[int] = (),
    folder: str | None = None,
    input: str | bytes | None = None,
    timeout: float | None = None,
) -> Output:
    """As `run`, for a program that rewrites the changed files.

    They are put back as they were if it fills the disk, if its status is neither 0 nor in `ok`, or if it is in `ok`
    and a file was cut short.
    """
    return _output(attempt(_raw.run_fixer, _request(Request(name, slots or {}, folder, input, timeout)), list(ok)))


def locate(name: str, folder: str | None = None) -> Program | None:
    """The program that `name` would start from `folder`. None if it is not installed."""
    found = attempt(_raw.locate, name, folder)
    return Program(found.path, found.stamp) if found else None


def fingerprint(name: str, folder: str | None = None) -> str:
    """Changes when the command, its program, its variables or the programs on its `PATH` do."""
    return attempt(_raw.fingerprint, name, folder)


def _request(request: Request) -> _raw.Request:
    return _raw.Request(
        request.name,
        [(slot, [value] if isinstance(value, str) else list(value)) for slot, value in request.slots.items()],
        request.folder,
        None if request.input is None else encode(request.input),
        None if request.timeout is None else round(request.timeout * 1000),
    )


def _output(raw: _raw.Output) -> Output:
    return Output(raw.status, raw.timed_out, raw.stdout, raw.stderr, raw.duration_ms / 1000)
