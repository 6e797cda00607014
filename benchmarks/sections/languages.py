"""What one guard adds to a hook, in each language."""

from collections.abc import Iterator

from ..events import expect_denied, shell_command
from ..guests import build_guard, install
from ..race import floor, hook, hook_memory, race
from ..scratch import Bench
from ..tables import mb, ms, outcome, table

# With the most that a guard may add, in floors. C has no target.
LANGUAGES = [("Rust", "rust", 0.4), ("C", "c", None), ("TypeScript", "ts", 1.5), ("Python", "python", 6)]


def measure(bench: Bench) -> Iterator[str]:
    plain = bench.initialised()
    rows = []
    for label, language, most in LANGUAGES:
        guard = build_guard(bench, language)
        guarded = bench.initialised()
        install(guarded, guard)
        expect_denied(guarded, "forbidden", guard.stem, "may not run")
        entrants = floor(plain, shell_command), hook(plain, shell_command), hook(guarded, shell_command)
        medians = least, without, with_it = race(bench.runs(), *entrants)
        added = (with_it - without) / least
        size, peak = f"{guard.stat().st_size / 1000:,.0f} KB", mb(hook_memory(guarded, shell_command))
        target = ["None", ""] if most is None else [f"At most {most}", outcome(added <= most)]
        rows.append([label, size, peak, *map(ms, medians), f"{added:+.2f} floors", *target])
    method = (
        "The guard that `tenter plugin new` makes, already compiled, on a passing shell command. "
        f"Medians of {bench.runs()}, in turn with and without it."
    )
    header = ["Language", "Plugin", "Peak memory", "Floor", "Without", "With", "Adds", "Target", "Outcome"]
    yield table("A guard in each language", method, header, rows)
