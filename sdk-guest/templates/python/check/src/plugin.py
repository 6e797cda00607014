from collections.abc import Iterator

from tenter import Finding, changes, check, error, files


# The name is that of a [[check]] in plugin.toml. No findings is a pass.
@check("fixme")
def fixme() -> Iterator[Finding]:
    # The files that the agent changed and that match `files` in plugin.toml.
    for path in changes.paths():
        text = files.read_text(path) or ""
        for number, line in enumerate(text.split("\n"), start=1):
            if "FIXME" in line:
                fix = "Finish it, and remove the mark."
                yield error("fixme", "This line is marked FIXME.", path=path, line=number, fix=fix)
