"""The checks after an edit, beside the same tools run bare; whether slow checks overlap; and an idle Stop."""

import itertools
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from ..events import TENTER_HOOK, before, event, expect, written
from ..race import hook, race, timed
from ..samples import SAMPLES, Sample
from ..scratch import Bench, BenchmarkError, Scratch
from ..tables import ms, outcome, table

MOST_OWN_MILLISECONDS = 30
SLOW_CHECKS = 4
SLOW_CHECK_SECONDS = 0.5
MANY_COMMITS = 300


def begin_session(scratch: Scratch) -> None:
    scratch.commit()
    scratch.succeed(*TENTER_HOOK, stdin=event(scratch, "SessionStart", source="startup"))


def project_for(bench: Bench, sample: Sample) -> Scratch:
    if sample.tools is None:
        scratch = bench.initialised()
        scratch.use_rust()
    else:
        scratch = bench.initialised(bench.tools(sample.tools))
    if sample.tools == "node":
        packages = scratch.project / "node_modules"
        packages.mkdir()
        for package in (bench.tools("node") / "node_modules").iterdir():
            (packages / package.name).symlink_to(package)
    for path, content in {**sample.files, sample.path: "", ".gitignore": "node_modules\n"}.items():
        scratch.write(path, content)
    begin_session(scratch)
    return scratch


def bare_stages(scratch: Scratch, sample: Sample) -> list[list[list[str]]]:
    def command(line: str) -> list[str]:
        program, *arguments = line.format(sample.path).split()
        own_copy = scratch.project / "node_modules/.bin" / program
        return [str(own_copy) if own_copy.exists() else program, *arguments]

    return [[command(line) for line in stage] for stage in sample.stages]


def edit_row(bench: Bench, sample: Sample, runs: int) -> list[str]:
    scratch = project_for(bench, sample)
    faulty, report = sample.fault
    expect(scratch.run(TENTER_HOOK, written(scratch, sample.path, faulty)), ["block"], report)
    stages = bare_stages(scratch, sample)
    # New content each time defeats the caches. The length changes too, since mypy goes by size and whole seconds.
    sources = (sample.source.replace("NUMBER", str(1000 * 10 ** (n % 5) + n)) for n in itertools.count())

    def through_tenter(_run: int) -> float:
        milliseconds, process = timed(scratch, TENTER_HOOK, written(scratch, sample.path, next(sources)))
        expect(process, ["remark"], "reformatted")
        return milliseconds

    def bare(_run: int) -> float:
        scratch.write(sample.path, next(sources))
        with ThreadPoolExecutor() as pool:
            start = time.perf_counter()
            for first, *others in stages:
                beside = [pool.submit(scratch.succeed, *command) for command in others]
                scratch.succeed(*first)
                for future in beside:
                    future.result()
            return (time.perf_counter() - start) * 1000

    alone, with_tenter = race(runs, bare, through_tenter)
    own = with_tenter - alone
    target = [f"Under {MOST_OWN_MILLISECONDS} ms", outcome(own < MOST_OWN_MILLISECONDS)]
    return [sample.label, ms(alone), ms(with_tenter), f"{own:.1f} ms", *target]


def slow_checks(bench: Bench, count: int, moment: str) -> Scratch:
    scratch = bench.initialised()
    for number in range(count):
        scratch.configure(
            f'[settings.commands.slow-{number}]\nrun = ["sleep", "{SLOW_CHECK_SECONDS}"]\non = "{moment}"'
        )
    scratch.succeed("tenter", "trust", "--yes")
    scratch.write("notes.txt", "")
    begin_session(scratch)
    return scratch


def edited_notes(scratch: Scratch, run: int) -> bytes:
    return written(scratch, "notes.txt", f"Run {run}\n")


def end_of_turn(scratch: Scratch, run: int) -> bytes:
    scratch.write("notes.txt", f"Run {run}\n")
    return event(scratch, "Stop", stop_hook_active=False)


def side_by_side(bench: Bench) -> str:
    runs, rows = min(bench.runs(), 5), []
    for label, moment, work in (("After an edit", "edit", edited_notes), ("At the gate", "stop", end_of_turn)):
        projects = [slow_checks(bench, count, moment) for count in (1, SLOW_CHECKS)]
        one, several = race(runs, *(hook(scratch, work) for scratch in projects))
        if min(one, several) < SLOW_CHECK_SECONDS * 1000:
            raise BenchmarkError(f"the hook ended before a slow check on `{moment}` could have")
        rows.append([label, ms(one), ms(several), f"{several / one:.2f}", "Under 1.5", outcome(several < 1.5 * one)])
    method = f"Each check is a command in the config that sleeps for {SLOW_CHECK_SECONDS} s. Medians of {runs}."
    header = ["When", "One check", f"{SLOW_CHECKS} checks", "Ratio", "Target", "Outcome"]
    return table("Slow checks side by side", method, header, rows)


def after_commits(bench: Bench, count: int) -> Scratch:
    """A session in which the agent has made this many commits, and the gate has passed them."""
    scratch = bench.initialised()
    begin_session(scratch)
    scratch.succeed(*TENTER_HOOK, stdin=event(scratch, "UserPromptSubmit", prompt="Go on."))
    scratch.succeed(*TENTER_HOOK, stdin=before(scratch, "Bash", command="./work.sh"))
    for number in range(count):
        scratch.write(f"notes/{number}.txt", f"{number}\n")
        scratch.commit()
    scratch.succeed(*TENTER_HOOK, stdin=event(scratch, "Stop", stop_hook_active=False))
    return scratch


def turn_that_changes_nothing(scratch: Scratch, _run: int) -> bytes:
    scratch.succeed(*TENTER_HOOK, stdin=event(scratch, "UserPromptSubmit", prompt="Do the tests pass?"))
    scratch.succeed(*TENTER_HOOK, stdin=before(scratch, "Bash", command="make test"))
    return event(scratch, "Stop", stop_hook_active=False)


def idle_stop(bench: Bench) -> str:
    runs, projects = bench.runs(40), [after_commits(bench, count) for count in (1, MANY_COMMITS)]
    few, many = race(runs, *(hook(scratch, turn_that_changes_nothing) for scratch in projects))
    method = f"The end of a turn that ran a command and changed nothing. Each commit adds a file. Medians of {runs}."
    header = ["After 1 commit", f"After {MANY_COMMITS}", "Ratio", "Target", "Outcome"]
    row = [ms(few), ms(many), f"{many / few:.2f}", "Under 1.25", outcome(many < 1.25 * few)]
    return table("An idle Stop", method, header, [row])


def measure(bench: Bench) -> Iterator[str]:
    runs = bench.runs(40)
    method = (
        "A small, new and badly formatted file each time, in turn through the hook and through the same commands "
        f"with no tenter. Medians of {runs}. tenter's share is their difference, so it carries the tools' own noise."
    )
    header = ["Language and tools", "Bare tools", "Through tenter", "tenter's share", "Target", "Outcome"]
    yield table("After an edit", method, header, [edit_row(bench, sample, runs) for sample in SAMPLES])
    yield side_by_side(bench)
    yield idle_stop(bench)
