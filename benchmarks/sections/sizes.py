"""How time and memory grow with the event and with the audit log."""

import functools
import os
from collections.abc import Iterator

from ..events import TENTER_HOOK, before, shell_command, source_code
from ..race import floor, hook, hook_memory, peak_memory, race, timed
from ..scratch import Bench, BenchmarkError, Scratch, describe
from ..tables import mb, ms, outcome, table

SIZES = (1_000, 1_000_000, 10_000_000)
LOG_LINES = (1_000, 100_000, 1_000_000)
# Linear growth from the second of three sizes to the third is 10 times. The rest allows for noise and caches.
MOST_GROWTH = 12.5
# Under the size at which the log rotates, by enough for the timed runs.
LOG_FILE_BYTES = 15_000_000
READ_LOG = ("tenter", "log", "--summary")


def write(size: int, scratch: Scratch, run: int) -> bytes:
    path = str(scratch.project / "orders.py")
    return before(scratch, "Write", file_path=path, content=f"RUN = {run}\n{source_code(size)}")


def heredoc(size: int, scratch: Scratch, run: int) -> bytes:
    return before(scratch, "Bash", command=f"cat > orders.py <<'END'\nRUN = {run}\n{source_code(size)}END")


def growth_cells(figures: list[float]) -> list[str]:
    """The smallest input gives the fixed cost, which would otherwise hide growth that is worse than linear."""
    fixed, middle, large = figures
    if large <= fixed * 1.1:
        return ["None", f"At most {MOST_GROWTH}", outcome(True)]
    growth = (large - fixed) / (middle - fixed) if middle > fixed else float("inf")
    return [f"{growth:.1f} times", f"At most {MOST_GROWTH}", outcome(growth <= MOST_GROWTH)]


def growth_rows(label: str, times: list[float], peaks: list[float]) -> list[list[str]]:
    return [
        [f"{label}: time", *map(ms, times), *growth_cells(times)],
        [f"{label}: peak memory", *map(mb, peaks), *growth_cells(peaks)],
    ]


def large_events(bench: Bench) -> str:
    scratch, runs, rows = bench.initialised(), bench.runs(20), []
    for label, make in (("Write", write), ("Heredoc", heredoc)):
        works = [functools.partial(make, size) for size in SIZES]
        medians = race(runs, *(entrant(scratch, work) for entrant in (floor, hook) for work in works))
        rows.append([f"{label}: floor", *map(ms, medians[: len(SIZES)]), "", "", ""])
        rows += growth_rows(label, medians[len(SIZES) :], [hook_memory(scratch, work) for work in works])
    method = (
        f"Source code that passes the guards; medians of {runs}. Growth compares what 10 MB and 1 MB cost beyond "
        f"1 KB. Linear growth is 10 times, and up to {MOST_GROWTH} counts as that."
    )
    return table("Large events", method, ["Work", "1 KB", "1 MB", "10 MB", "Growth", "Target", "Outcome"], rows)


def with_log(bench: Bench, lines: int) -> Scratch:
    """Repeats a real entry, in files as rotation leaves them, with the current one the fullest."""
    scratch = bench.initialised()
    scratch.succeed(*TENTER_HOOK, stdin=shell_command(scratch, 0))
    current = scratch.audit_log()
    entry = current.read_bytes()
    per_file = LOG_FILE_BYTES // len(entry)
    for start in range(0, lines, per_file):
        path = current.with_suffix(f".{start:020}.jsonl") if start else current
        with path.open("wb") as file:
            file.write(entry * min(per_file, lines - start))
            # Otherwise the kernel would still be writing it out during the timed runs.
            file.flush()
            os.fsync(file.fileno())
    return scratch


def read_log(scratch: Scratch, lines: int, _run: int) -> float:
    milliseconds, process = timed(scratch, READ_LOG)
    if process.returncode != 0 or str(lines) not in process.stdout.decode().split():
        raise BenchmarkError(f"expected a count of {lines} entries, but {describe(process)}")
    return milliseconds


def long_logs(bench: Bench) -> str:
    logs = {lines: with_log(bench, lines) for lines in LOG_LINES}
    # Reading comes first, because hooks add entries.
    reading_runs = min(bench.runs(), 5)
    times = race(reading_runs, *(functools.partial(read_log, scratch, lines) for lines, scratch in logs.items()))
    peaks = [peak_memory(scratch, READ_LOG)[0] for scratch in logs.values()]
    hook_times = race(bench.runs(), *(hook(scratch, shell_command) for scratch in logs.values()))
    hook_peaks = [hook_memory(scratch, shell_command) for scratch in logs.values()]

    rows = []
    for label, figures, unit in (("A hook: time", hook_times, ms), ("A hook: peak memory", hook_peaks, mb)):
        change = figures[-1] / figures[0] - 1
        rows.append([label, *map(unit, figures), f"{change:+.1%}", "At most 5%", outcome(change <= 0.05)])
    rows += growth_rows("`tenter log --summary`", times, peaks)
    method = (
        f"The log is in rotated files. Medians of {bench.runs()} for a passing shell command, and of {reading_runs} "
        "for reading the log. A hook should not grow at all from the shortest log to the longest; 5% allows for noise."
    )
    header = ["Work", *(f"{lines:,} lines" for lines in LOG_LINES), "Growth", "Target", "Outcome"]
    return table("A long audit log", method, header, rows)


def measure(bench: Bench) -> Iterator[str]:
    yield large_events(bench)
    yield long_logs(bench)
