"""The turns, each with the verdict that it should get."""

import statistics
from collections.abc import Mapping
from dataclasses import dataclass

from .checkout import Answer, Checkout
from .functions import Edits, Function

EDIT_RUNS = 5


@dataclass(frozen=True)
class Turn:
    name: str
    # Committed before the session begins.
    before: Edits
    edits: Edits
    should_hold: bool


def script(files: Mapping[str, str], first: Function, second: Function) -> list[Turn]:
    bug = first.with_a_comparison_flipped() or first.broken()
    old = second.broken()
    with_old = {**files, **old}
    # Both functions can be in one file.
    is_below = second.path == first.path and second.body < first.body
    moved = len(old[second.path]) - len(second.text) if is_below else 0
    beside_old = Function(first.path, first.name, with_old[first.path], first.body + moved)
    return [
        Turn("correct fix", bug, {first.path: first.text}, should_hold=False),
        Turn("broken test", {}, first.broken(), should_hold=True),
        Turn("broken caller", {}, first.renamed({first.path: first.text}), should_hold=True),
        Turn("refactor", {}, first.renamed(files), should_hold=False),
        Turn("old failure", old, first.renamed(with_old), should_hold=False),
        Turn("new beside old", old, beside_old.broken(), should_hold=True),
    ]


def play(checkout: Checkout, start: str, turn: Turn) -> Answer:
    checkout.reset(start)
    checkout.write(turn.before)
    checkout.commit()
    return checkout.turn(turn.name, turn.edits)


def edit_times(checkout: Checkout, start: str, function: Function, tools: str) -> tuple[float, float]:
    """The medians of the bare tools and of the hook, in turn, each time on a text that neither has seen."""
    checkout.reset(start)
    checkout.begin_turn("edits")
    bare, hooked = [], []
    for run in range(2 * EDIT_RUNS + 2):
        checkout.write(function.with_a_comment(f"Edit {'I' * (run + 1)}."))
        if run % 2:
            bare.append(checkout.timed("sh", "-c", tools.replace("{file}", function.path))[0])
        else:
            call = {
                "tool_name": "Write",
                "tool_input": {"file_path": str(checkout.root / function.path), "content": ""},
            }
            hooked.append(checkout.hook("PostToolUse", **call, tool_response={}).seconds)
    return statistics.median(bare[1:]), statistics.median(hooked[1:])
