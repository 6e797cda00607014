"""Times whole processes in turn, so that a change in the machine's speed falls on all of them alike."""

import random
import statistics
import time
from collections.abc import Callable, Collection, Sequence

from .events import TENTER_HOOK, Work, expect
from .scratch import BenchmarkError, Process, Scratch, describe

WARM_UP_RUNS = 3
GNU_TIME = "/usr/bin/time"
# Does the run with this number, checks its outcome, and gives the milliseconds of the part that counts.
Entrant = Callable[[int], float]


def race(runs: int, *entrants: Entrant) -> list[float]:
    """The median of each entrant."""
    lanes: list[tuple[Entrant, list[float]]] = [(entrant, []) for entrant in entrants]
    # A process is slower after one that has emptied the processor's caches, so the order changes.
    order = random.Random(0)
    for run in range(WARM_UP_RUNS + runs):
        for entrant, times in order.sample(lanes, len(lanes)):
            times.append(entrant(run))
    return [statistics.median(times[WARM_UP_RUNS:]) for _, times in lanes]


def timed(scratch: Scratch, command: Sequence[str], stdin: bytes = b"") -> tuple[float, Process]:
    start = time.perf_counter()
    process = scratch.run(command, stdin)
    return (time.perf_counter() - start) * 1000, process


def floor(scratch: Scratch, work: Work) -> Entrant:
    """The least that any hook costs: starting a small program and handing it the event."""

    def entrant(run: int) -> float:
        milliseconds, process = timed(scratch, ["cat"], work(scratch, run))
        process.check_returncode()
        return milliseconds

    return entrant


def hook(
    scratch: Scratch, work: Work, command: Sequence[str] = TENTER_HOOK, verdicts: Collection[str] = ("pass",)
) -> Entrant:
    def entrant(run: int) -> float:
        milliseconds, process = timed(scratch, command, work(scratch, run))
        expect(process, verdicts)
        return milliseconds

    return entrant


def peak_memory(scratch: Scratch, command: Sequence[str], stdin: bytes = b"") -> tuple[float, Process]:
    """In MB. A child keeps its parent's peak across exec, so a small program has to stand in between."""
    report = scratch.root / "peak-memory"
    process = scratch.run([GNU_TIME, "--format=%M", f"--output={report}", *command], stdin)
    if process.returncode != 0:
        raise BenchmarkError(describe(process))
    return int(report.read_text()) * 1024 / 1e6, process


def hook_memory(scratch: Scratch, work: Work) -> float:
    """The median peak of a few passing hooks."""
    peaks = [peak_memory(scratch, TENTER_HOOK, work(scratch, run)) for run in range(9)]
    for _, process in peaks:
        expect(process, ["pass"])
    return statistics.median(megabytes for megabytes, _ in peaks)
