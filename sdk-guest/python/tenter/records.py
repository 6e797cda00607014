"""tenter's own records, under the `records` grant."""

import json
from typing import Any

from wit_world.imports import records as _raw

from ._host import attempt


def status() -> dict[str, Any]:
    """What `tenter status --json` prints, less the lines that plugins add."""
    return dict(json.loads(attempt(_raw.status)))


def gate_history() -> list[dict[str, Any]]:
    """The latest gate runs, oldest first, each with `ts`, `session`, `outcome`, `attempt` and `failures`."""
    return list(json.loads(attempt(_raw.gate_history)))


def evaluate(line: str) -> dict[str, Any]:
    """What the guards would say to a shell line, as `decision` and `reasons`. Guards cannot call this."""
    return dict(json.loads(attempt(_raw.evaluate, line)))
