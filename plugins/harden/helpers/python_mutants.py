"""Lists the mutants of Python files, as byte ranges and their replacements.

Standard input is JSON: `files`, each with a `path` and its changed `lines`; `tree`, the folder that
holds them; and `output`, the file to write. It runs on the project's Python, so it suits old versions.
"""

from __future__ import annotations

import ast
import io
import json
import re
import sys
import tokenize
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

# A range of the source as UTF-8, and what replaces it.
Edit = tuple[int, int, str]

SWAPS: dict[type[ast.AST], list[str]] = {
    ast.Eq: ["!="],
    ast.NotEq: ["=="],
    ast.Lt: [">=", "<="],
    ast.LtE: [">", "<"],
    ast.Gt: ["<=", ">="],
    ast.GtE: ["<", ">"],
    ast.Is: ["is not"],
    ast.IsNot: ["is"],
    ast.In: ["not in"],
    ast.NotIn: ["in"],
    ast.And: ["or"],
    ast.Or: ["and"],
    ast.Add: ["-"],
    ast.Sub: ["+"],
    ast.Mult: ["/"],
    ast.Div: ["*"],
    ast.FloorDiv: ["*"],
    ast.Mod: ["*"],
    ast.Pow: ["*"],
    ast.BitAnd: ["|"],
    ast.BitOr: ["&"],
    ast.BitXor: ["&"],
    ast.LShift: [">>"],
    ast.RShift: ["<<"],
}

# Between two operands there are only brackets, comments, white space and the operator.
BETWEEN_OPERANDS = re.compile(rb"#[^\r\n]*|(is\s+not|not\s+in|[^\s()#\\]+)")
NEVER_UNDER_TEST = re.compile(r"(\w+\.)?TYPE_CHECKING|__name__ == '__main__'")
LOGGING = re.compile(r"print|warnings\.warn|(.*\.)?_*(log|logger|logging)\.\w+", re.IGNORECASE)
TYPE_FIELDS = {"annotation", "returns", "type_params"}


def walk(node: ast.AST) -> Iterator[ast.AST]:
    """Every node whose behaviour a test could be expected to pin down."""
    # Positions inside an f-string are wrong before Python 3.12.
    if isinstance(node, ast.JoinedStr):
        return
    if isinstance(node, ast.If) and NEVER_UNDER_TEST.fullmatch(ast.unparse(node.test)):
        return
    call = node.value if isinstance(node, ast.Expr) else None
    if isinstance(call, ast.Call) and LOGGING.fullmatch(ast.unparse(call.func)):
        return
    yield node
    for name, field in ast.iter_fields(node):
        for child in field if isinstance(field, list) else [field]:
            if isinstance(child, ast.AST) and name not in TYPE_FIELDS:
                yield from walk(child)


def can_be_dropped(statement: ast.stmt) -> bool:
    """Dropping an assignment to a name would only raise NameError, which proves nothing about the tests."""
    if isinstance(statement, ast.Assign):
        return isinstance(statement.targets[0], (ast.Attribute, ast.Subscript))
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, (ast.Call, ast.Await))
    return isinstance(statement, (ast.Raise, ast.Continue))


class Source:
    def __init__(self, raw: bytes) -> None:
        self.encoding = tokenize.detect_encoding(io.BytesIO(raw).readline)[0]
        # The parser counts columns in UTF-8, whatever the file's encoding.
        self.utf8 = raw.decode(self.encoding).encode()
        self.line_starts = [0, *accumulate(map(len, self.utf8.splitlines(keepends=True)))]

    def start(self, node: ast.expr | ast.stmt) -> int:
        return self.line_starts[node.lineno - 1] + node.col_offset

    def end(self, node: ast.expr | ast.stmt) -> int:
        return self.line_starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)

    def line(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def file_offset(self, offset: int) -> int:
        return len(self.utf8[:offset].decode().encode(self.encoding))

    def replace(self, node: ast.expr | ast.stmt, replacement: str) -> Edit:
        return self.start(node), self.end(node), replacement

    def swap(self, left: ast.expr, operator: ast.AST, right: ast.expr, suffix: str = "") -> list[Edit]:
        matches = BETWEEN_OPERANDS.finditer(self.utf8, self.end(left), self.start(right))
        tokens = [match for match in matches if match.group(1)]
        if len(tokens) != 1:
            return []
        return [(*tokens[0].span(), swap + suffix) for swap in SWAPS.get(type(operator), [])]

    def edits(self, node: ast.AST) -> Iterator[Edit]:
        if isinstance(node, ast.Compare):
            for left, comparison, right in zip([node.left, *node.comparators], node.ops, node.comparators):
                yield from self.swap(left, comparison, right)
        elif isinstance(node, ast.BoolOp):
            for left, right in zip(node.values, node.values[1:]):
                yield from self.swap(left, node.op, right)
        elif isinstance(node, ast.BinOp):
            yield from self.swap(node.left, node.op, node.right)
        elif isinstance(node, ast.AugAssign):
            yield from self.swap(node.target, node.op, node.value, "=")
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            yield self.start(node), self.start(node) + len("not"), ""
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            yield self.start(node), self.start(node) + 1, "+"
        elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
            yield self.replace(node, str(not node.value))
        elif isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
            yield self.replace(node, str(node.value + 1))
        elif isinstance(node, (ast.If, ast.IfExp)):
            if not isinstance(node.test, (ast.Compare, ast.BoolOp, ast.UnaryOp, ast.Constant)):
                yield self.replace(node.test, "True")
                yield self.replace(node.test, "False")
        elif isinstance(node, ast.Return) and node.value is not None:
            # Booleans and numbers have mutants of their own.
            if not isinstance(node.value, ast.Constant) or isinstance(node.value.value, (str, bytes)):
                yield self.replace(node, "return None")
        elif isinstance(node, ast.stmt) and can_be_dropped(node):
            yield self.replace(node, "pass")
        elif isinstance(node, ast.Break):
            yield self.replace(node, "continue")


def mutants(tree: Path, path: str, lines: set[int]) -> Iterator[dict[str, object]]:
    raw = (tree / path).read_bytes()
    module = ast.parse(raw, path)
    source = Source(raw)
    for node in walk(module):
        for start, end, replacement in source.edits(node):
            touched = lines.intersection(range(source.line(start), source.line(end - 1) + 1))
            if touched:
                yield {
                    "file": path,
                    "line": min(touched),
                    "start": source.file_offset(start),
                    "end": source.file_offset(end),
                    "original": source.utf8[start:end].decode(),
                    "replacement": replacement,
                }


def main() -> None:
    request = json.loads(sys.stdin.buffer.read())
    found: list[dict[str, object]] = []
    for file in request["files"]:
        try:
            found += mutants(Path(request["tree"]), file["path"], set(file["lines"]))
        except (SyntaxError, ValueError) as error:
            sys.exit(f"{file['path']}: {error}")
    Path(request["output"]).write_text(json.dumps(found))


if __name__ == "__main__":
    main()
