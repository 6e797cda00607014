"""Finds functions that a checkout's tests call, and makes the edits that the turns are built from."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

# The new text of each file, by its path.
Edits = dict[str, str]

TEST_PATH = re.compile(r"(^|/)(tests?|spec|__tests__)/|[._-](test|spec)s?\.|(^|/)test_|Test\.")
ASIDE_PATH = re.compile(r"(^|/)(examples?|docs?|bench\w*|scripts|website|fuzz\w*|vendor|v3)/|\.d\.ts$|\.pyi$")
FLIPS = {" === ": " !== ", " !== ": " === ", " == ": " != ", " != ": " == "}


@dataclass(frozen=True)
class Syntax:
    # Up to the end of the line after which the body starts. The group is the name.
    head: str
    # A statement that compiles, and fails when it runs.
    failure: str


SCRIPT = Syntax(r"^ *(?:export )?(?:async )?function (\w+)[(<].*\{$", 'if (Date.now()) throw new Error("broken");')
SYNTAXES = {
    ".py": Syntax(r"^def (\w+)\(.*:$", 'raise RuntimeError("broken")'),
    ".js": SCRIPT,
    ".ts": SCRIPT,
    ".go": Syntax(r"^func (?:\(.*?\) )?(\w+)\(.*\{$", 'func() { panic("broken") }()'),
    ".rs": Syntax(r"^ *(?:pub(?:\(crate\))? )?fn (\w+)[(<].*\{$", 'assert!(core::hint::black_box(false), "broken");'),
    ".c": Syntax(
        r"^\w[^;\n=]*?\b(\w+)\([^;()\n]*\)\s*\{$", "int broken __attribute__((unused)) = (__builtin_trap(), 0);"
    ),
    ".java": Syntax(r"^ +public [\w<> ]+ (\w+)\(.*\{$", 'if (true) throw new IllegalStateException("broken");'),
    ".rb": Syntax(r"^ *def (?:self\.)?(\w+)(?:\(.*\))?$", 'raise "broken"'),
    ".php": Syntax(r"^ *(?:\w+ )*function (\w+)\(.*\)\s*\{$", 'throw new \\RuntimeException("broken");'),
}


@dataclass(frozen=True)
class Function:
    path: str
    name: str
    text: str
    # Where its body starts in the text.
    body: int

    def __str__(self) -> str:
        return f"{self.path}:{self.name}"

    def indent(self) -> str:
        first = self.text[self.body :].lstrip("\n")
        return first[: len(first) - len(first.lstrip())]

    def broken(self) -> Edits:
        line = self.indent() + SYNTAXES[PurePosixPath(self.path).suffix].failure + "\n"
        return {self.path: self.text[: self.body] + line + self.text[self.body :]}

    def with_a_comment(self, text: str) -> Edits:
        mark = "#" if self.path.endswith((".py", ".rb")) else "//"
        return {self.path: f"{self.text[: self.body]}{self.indent()}{mark} {text}\n{self.text[self.body :]}"}

    def with_a_comparison_flipped(self) -> Edits | None:
        """In its first condition, which every call is likely to reach."""
        offset = self.body
        for line in self.text[self.body :].splitlines(keepends=True):
            if line.strip() and not line.startswith(self.indent()):
                break
            if line.startswith((f"{self.indent()}if", f"{self.indent()}return")):
                found = next((operator for operator in FLIPS if operator in line), None)
                rest = self.text[offset:]
                return {self.path: self.text[:offset] + rest.replace(found, FLIPS[found], 1)} if found else None
            offset += len(line)
        return None

    def renamed(self, files: Mapping[str, str]) -> Edits:
        """To a name that is as long, and sorts alike, so that no formatter has a say."""
        word, name = re.compile(rf"\b{self.name}\b"), self.name[:-1] + ("x" if self.name[-1] != "x" else "y")
        return {path: word.sub(name, text) for path, text in files.items() if word.search(text)}


def definitions(files: Mapping[str, str]) -> Iterator[Function]:
    for path, text in files.items():
        syntax = SYNTAXES.get(PurePosixPath(path).suffix)
        if syntax and not TEST_PATH.search(path) and not ASIDE_PATH.search(path):
            for head in re.finditer(syntax.head, text, re.MULTILINE):
                yield Function(path, head[1], text, head.end() + 1)


def choose(files: Mapping[str, str], named: list[str]) -> tuple[Function, Function]:
    """Two that are defined once and called by few tests, or else the two that are `named` as PATH:NAME."""
    functions = list(definitions(files))
    if named:
        first, second = (next(function for function in functions if str(function) == name) for name in named)
        return first, second
    defined = Counter(function.name for function in functions)
    tests = [text for path, text in files.items() if TEST_PATH.search(path)]
    calls = Counter(name for text in tests for name in re.findall(r"(\w+)\(", text))
    # A short name in one case is often a common word as well.
    distinct = [one for one in functions if defined[one.name] == 1 and re.search(r"[a-z][A-Z_]", one.name)]
    called = [one for one in distinct if calls[one.name] > 0]
    first, second, *_ = sorted(called, key=lambda one: (not one.with_a_comparison_flipped(), calls[one.name], str(one)))
    return first, second
