"""Prints the verdicts and the times. It exits with 1 if a verdict is not what the project's own command says."""

import argparse
import sys
import textwrap
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from ..scratch import BenchmarkError
from ..tables import table
from . import functions, turns
from .checkout import Checkout, set_up

PLAN_HELP = """a TOML file with a table for each checkout, under its folder's name:
`own` is the shell line of the project's own checks, to time and to settle a disputed verdict;
`edit` is that of the tools that follow an edit of {file}; `functions` is two of PATH:NAME to work on"""


@dataclass(frozen=True)
class Plan:
    own: str = ""
    edit: str = ""
    functions: list[str] = field(default_factory=list)


@dataclass
class Result:
    verdicts: dict[str, str] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def try_turn(checkout: Checkout, start: str, turn: turns.Turn, plan: Plan, result: Result) -> None:
    answer = turns.play(checkout, start, turn)
    verdict = "holds" if answer.holds else "passes"
    result.seconds[turn.name] = answer.seconds
    # An edit that was meant to break something may not, and the other way round.
    has_old_failure = bool(turn.before) and turn.name != "correct fix"
    if answer.holds != turn.should_hold:
        agrees = plan.own and not has_old_failure
        agrees = agrees and (checkout.timed("sh", "-c", plan.own)[1].returncode != 0) == answer.holds
        verdict = f"{verdict}, as does its own command" if agrees else f"**{verdict}**"
    elif "Not checked" in answer.text and not answer.holds:
        verdict += ", in part"
    result.verdicts[turn.name] = verdict
    say(f"  {turn.name}: {verdict} in {answer.seconds:.1f} s\n{textwrap.indent(answer.text[:1500], '      ')}".rstrip())


def try_checkout(root: Path, tenter: Path, plan: Plan, wanted: list[str]) -> Result:
    result = Result()
    with set_up(root, tenter) as checkout:
        files = checkout.files()
        try:
            first, second = functions.choose(files, plan.functions)
        except (ValueError, RuntimeError) as error:
            raise BenchmarkError("found no two functions to work on; name them in the plan") from error
        say(f"{root.name}: {first} and {second}")
        start = checkout.commit()
        # This also warms the caches, for both sides alike.
        if plan.own and "correct fix" in (wanted or ["correct fix"]):
            checkout.succeed("sh", "-c", plan.own)
        for turn in turns.script(files, first, second):
            if not wanted or turn.name in wanted:
                try_turn(checkout, start, turn, plan, result)
            if plan.own and turn.name == "correct fix" and turn.name in result.seconds:
                # With the same file changed again, so that a build or a cache of test results has as much to do.
                checkout.write(first.with_a_comment("Another edit."))
                result.seconds["own"] = checkout.succeed_timed("sh", "-c", plan.own)
        if plan.edit and (not wanted or "edit" in wanted):
            result.seconds["bare edit"], result.seconds["edit"] = turns.edit_times(checkout, start, first, plan.edit)
    return result


def report(results: dict[str, Result]) -> str:
    names = list(dict.fromkeys(name for result in results.values() for name in result.verdicts))
    verdicts = [[name, *(result.verdicts.get(turn, "") for turn in names)] for name, result in results.items()]

    def ratio(result: Result, part: str, whole: str) -> str:
        known = part in result.seconds and whole in result.seconds
        return f"{result.seconds[part] / result.seconds[whole]:.2f}" if known else ""

    def times(result: Result) -> list[str]:
        own, bare = (f"{result.seconds[key]:.2f} s" if key in result.seconds else "" for key in ("own", "bare edit"))
        gates = [ratio(result, turn, "own") for turn in ("correct fix", "broken test")]
        return [own, *gates, bare, ratio(result, "edit", "bare edit")]

    header = ["Checkout", "Its own checks", "Passing gate", "Failing gate", "Bare edit tools", "Edit check"]
    method = "One run of each gate, as a multiple of the project's own checks. The edit check is a ratio of medians."
    return "\n\n".join([
        table("Verdicts", "A wrong one is bold. In part: a check could not run.", ["Checkout", *names], verdicts),
        table("Times", method, header, [[name, *times(result)] for name, result in results.items()]),
    ])  # fmt: skip


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/field-turns", description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path, help="clean, with their dependencies installed")
    parser.add_argument("--binary", type=Path, required=True, help="the tenter to try")
    parser.add_argument("--plan", type=Path, help=PLAN_HELP)
    parser.add_argument("--turn", action="append", default=[], help="only this turn, or `edit`")
    arguments = parser.parse_args()
    plans = tomllib.loads(arguments.plan.read_text(encoding="utf-8-sig")) if arguments.plan else {}
    results, status = {}, 0
    for root in (path.resolve() for path in arguments.checkouts):
        try:
            plan = Plan(**plans.get(root.name, {}))
            results[root.name] = try_checkout(root, arguments.binary.resolve(), plan, arguments.turn)
        except BenchmarkError as error:
            say(f"{root}: {error}")
            status = 1
    print(report(results))
    return status or int(any("**" in verdict for result in results.values() for verdict in result.verdicts.values()))


if __name__ == "__main__":
    sys.exit(main())
