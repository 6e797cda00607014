"""Runs pytest in the copy of the project, so that imports reach the copy and not the original.

Standard input is JSON: `project` and `tree`, the original and the copy; `root`, the folder to test; and
`files`, those that get mutated. The exit status is pytest's, or one of those below.
"""

from __future__ import annotations

import json
import os
import site
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

NO_PYTEST = 90
DOES_NOT_COMPILE = 91
IMPORTS_ORIGINAL = 92


def twins_of_import_path(project: Path, tree: Path) -> list[Path]:
    """The copies of the project's folders that PYTHONPATH or an editable install's .pth file added."""
    installed = {Path(folder).resolve() for folder in site.getsitepackages()}
    folders = [Path(entry).resolve() for entry in sys.path]
    inside = [folder for folder in folders if folder.is_relative_to(project) and folder not in installed]
    twins = [tree / folder.relative_to(project) for folder in inside]
    return [twin for twin in twins if twin.is_dir()]


def installed_root(file: Path) -> Path | None:
    """The folder that holds the file's top package, if an import hook or a plain install provides that."""
    top = file
    while (top.parent / "__init__.py").is_file():
        top = top.parent
    spec = find_spec(top.stem) if top.stem.isidentifier() and top.stem not in sys.modules else None
    if spec is None or spec.origin is None:
        return None
    origin = Path(spec.origin)
    provided = origin.parent if origin.name == "__init__.py" else origin
    is_standard = provided.parent == Path(sysconfig.get_path("stdlib"))
    return top.parent if provided.name == top.name and not is_standard else None


def main() -> int:
    request = json.loads(sys.stdin.buffer.read())
    project, tree = Path(request["project"]).resolve(), Path(request["tree"]).resolve()
    files: list[str] = request["files"]
    if find_spec("pytest") is None:
        print(f"{sys.executable} cannot import pytest.")
        return NO_PYTEST
    for file in files:
        try:
            compile((tree / file).read_bytes(), file, "exec", dont_inherit=True)
        except SyntaxError as error:
            print(error)
            return DOES_NOT_COMPILE

    del sys.path[0]
    roots = [*twins_of_import_path(project, tree), *(installed_root(tree / file) for file in files)]
    first = list(dict.fromkeys(str(root) for root in roots if root is not None))
    # The variable is for the programs that tests start.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*first, os.environ.get("PYTHONPATH")]))
    os.chdir(tree / request["root"])
    sys.path[:0] = [os.getcwd(), *first]

    import pytest

    # A coverage threshold would kill mutants that no assertion notices.
    no_coverage = ["--no-cov"] if find_spec("pytest_cov") else []
    status = pytest.main(["--exitfirst", "--quiet", "--tb=short", "--color=no", *no_coverage])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        return int(status)

    loaded = {getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())}
    real = {os.path.realpath(path) for path in loaded if isinstance(path, str)}
    originals = [file for file in files if str(project / file) in real]
    if originals:
        print("Imported from the working tree:", *originals)
        return IMPORTS_ORIGINAL
    return 0


if __name__ == "__main__":
    sys.exit(main())
