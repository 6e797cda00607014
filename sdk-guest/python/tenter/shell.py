"""What a shell line would really run."""

from dataclasses import dataclass

from wit_world.imports import shell as _raw


@dataclass(frozen=True)
class Word:
    """One argument, after quotes, escapes, braces, `~` and known variables are resolved."""

    text: str
    """A part that cannot be known stays as it was written, such as `$NAME`."""
    known: bool
    """False if any part cannot be known."""
    prefix: str
    """The start of `text` that is known."""
    glob: bool
    """Whether it has an unquoted `*`, `?` or `[...]`."""
    matches: list[str]
    """The first few hundred existing paths that a glob matches."""
    sources: list[int]
    """The commands whose output is in this word, as indexes into the line's commands."""


@dataclass(frozen=True)
class Redirect:
    mode: str
    """`read`, `write` or `append`."""
    target: Word


@dataclass(frozen=True)
class Command:
    """One run of one program or builtin."""

    program: str
    """The program's file name, without its folder. Empty if it cannot be known."""
    words: list[Word]
    """The program as written, then its arguments. Wrappers are not here."""
    wrappers: list[list[str]]
    """What runs this command, outermost first, each with its own arguments: `["sudo", "-u", "x"]`."""
    assignments: dict[str, Word]
    """Variables that the line sets or exports for this command."""
    redirects: list[Redirect]
    """Files opened for it, including by the groups and loops around it."""
    input: Word | None
    """Text on its standard input, such as from a heredoc."""
    piped_from: list[int]
    """The commands whose output goes straight to its standard input, as indexes."""
    pipeline: int
    """The commands of one pipeline share this number."""
    folder: str | None
    """Its working folder, after any `cd`. None if that cannot be known."""
    remote: str | None
    """The host or container that it runs in, if not this machine."""
    unknown_script: Word | None
    """Set when this is a shell, `eval` or `source` whose script cannot be known."""

    @property
    def arguments(self) -> list[str]:
        """The text of each word after the program."""
        return [word.text for word in self.words[1:]]


@dataclass(frozen=True)
class Analysis:
    commands: list[Command]
    """Every command that may run, also those in branches, functions, substitutions and nested shells."""
    problems: list[str]
    """Why `commands` may be incomplete: a syntax error, or a limit on depth or work."""


@dataclass(frozen=True)
class Script(Analysis):
    conditional: list[int]
    """The commands that only a condition leads to, as indexes.

    They are those in a branch, a `while` loop or a function that nothing calls, and those after `||` or a test.
    """


def current() -> Analysis:
    """The line of this `shell` call. Empty for any other event."""
    return _analysis(_raw.current())


def commands() -> list[Command]:
    """The commands of this `shell` call. `current` also says whether the list may be incomplete."""
    return current().commands


def analyse(line: str, folder: str | None = None) -> Analysis:
    """Any other line, starting in `folder` or else in the event's working folder."""
    return _analysis(_raw.analyse(line, folder))


def analyse_script(text: str, folder: str | None = None) -> Script:
    """As `analyse`, and also tells which commands only a condition leads to."""
    raw, conditional = _raw.analyse_script(text, folder)
    analysis = _analysis(raw)
    return Script(analysis.commands, analysis.problems, conditional)


def _analysis(raw: _raw.Analysis) -> Analysis:
    return Analysis([_command(command) for command in raw.commands], raw.problems)


def _word(raw: _raw.Word) -> Word:
    return Word(raw.text, raw.known, raw.prefix, raw.glob, raw.matches, raw.sources)


def _command(raw: _raw.SimpleCommand) -> Command:
    return Command(
        program=raw.program,
        words=[_word(word) for word in raw.words],
        wrappers=raw.wrappers,
        assignments={assignment.name: _word(assignment.value) for assignment in raw.assignments},
        redirects=[Redirect(redirect.mode, _word(redirect.target)) for redirect in raw.redirects],
        input=_word(raw.input) if raw.input else None,
        piped_from=raw.piped_from,
        pipeline=raw.pipeline,
        folder=raw.folder,
        remote=raw.remote,
        unknown_script=_word(raw.unknown_script) if raw.unknown_script else None,
    )
