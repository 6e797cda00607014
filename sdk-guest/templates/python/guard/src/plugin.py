from collections.abc import Iterator

from tenter import Decision, deny, guard, shell


# The name is that of a [[guard]] in plugin.toml. No decisions is a pass, and an exception is a deny.
@guard("forbidden")
def forbidden() -> Iterator[Decision]:
    # Everything that the line would run, also behind `sudo`, `bash -c` or `$(...)`.
    for command in shell.commands():
        if command.program == "forbidden":
            yield deny("forbidden", "The program `forbidden` may not run here.", "Ask the user how to go on.")
