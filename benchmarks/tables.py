"""Markdown for the results."""

import textwrap
from collections.abc import Sequence


def table(title: str, method: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (header, *rows)]
    lines.insert(1, "|---" * len(header) + "|")
    return "\n".join([f"## {title}", "", textwrap.fill(method, 110, break_on_hyphens=False), "", *lines])


def ms(milliseconds: float) -> str:
    return f"{milliseconds:.2f} ms" if milliseconds < 20 else f"{milliseconds:,.0f} ms"


def mb(megabytes: float) -> str:
    return f"{megabytes:.1f} MB"


def outcome(is_met: bool) -> str:
    return "Met" if is_met else "**Missed**"
