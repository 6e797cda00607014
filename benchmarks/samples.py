"""A small project in each language that the built-in checks know."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Sample:
    label: str
    # The commands that a developer would run on the file, which `{}` stands for. Those of a stage run side by side.
    stages: list[list[str]]
    # A group of scripts/tools.d.
    tools: str | None
    path: str
    # Badly formatted but otherwise clean. `NUMBER` changes with each edit.
    source: str
    # What the last stage must report, and a word of that report.
    fault: tuple[str, str]
    files: dict[str, str] = field(default_factory=dict)


SCRIPT = "export function scale(value){return value*NUMBER}\n"
SAMPLES = [
    Sample(
        label="Go: gofmt, go vet",
        stages=[["gofmt -w {}"], ["go vet ."]],
        tools="go",
        path="scale.go",
        source="package shop\nfunc Scale(value int)int{return value*NUMBER}\n",
        fault=("package shop\nfunc Scale(value int) {value = value}\n", "self-assignment"),
        files={"go.mod": "module example.com/shop\n\ngo 1.22\n"},
    ),
    Sample(
        label="Python: ruff, mypy",
        stages=[["ruff check --fix-only {}"], ["ruff format {}"], ["ruff check {}", "mypy {}"]],
        tools="python",
        path="scale.py",
        source="def scale(value:int)->int: return value*NUMBER\n",
        fault=('SCALE: int = "large"\n', "assignment"),
        files={
            "pyproject.toml": '[project]\nname = "shop"\nversion = "1.0"\n\n[tool.ruff]\n\n[tool.mypy]\nstrict = true\n'
        },
    ),
    Sample(
        label="JavaScript: eslint, prettier",
        stages=[["prettier --write {}"], ["eslint --fix {}"]],
        tools="node",
        path="scale.js",
        source=SCRIPT,
        fault=("export const scale = unknown;\n", "no-undef"),
        files={
            "package.json": '{ "type": "module", "devDependencies": { "prettier": "*" } }\n',
            "eslint.config.js": 'export default [{ rules: { "no-undef": "error" } }];\n',
        },
    ),
    Sample(
        label="TypeScript: biome",
        stages=[["biome format --write {}"], ["biome lint --write {}"]],
        tools="node",
        path="scale.ts",
        source=SCRIPT.replace("(value)", "(value:number)"),
        fault=("export function scale() { debugger; }\n", "noDebugger"),
        files={"package.json": "{}\n", "biome.json": "{}\n"},
    ),
    Sample(
        label="Rust: rustfmt",
        stages=[["rustfmt --edition 2024 {}"]],
        tools=None,
        path="src/lib.rs",
        source="pub fn scale(value:u64)->u64{value*NUMBER}\n",
        fault=("pub fn scale() { let = 1; }\n", "expected pattern"),
        files={"Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2024"\n'},
    ),
    Sample(
        label="Shell: shfmt, shellcheck",
        stages=[["shfmt -w {}"], ["shellcheck {}"]],
        tools="shell",
        path="scale.sh",
        source='#!/bin/sh\necho   "$(($1*NUMBER))"\n',
        fault=("#!/bin/sh\necho $1\n", "SC2086"),
        files={"Makefile": "lint:\n\tshfmt -d . && shellcheck *.sh\n"},
    ),
    Sample(
        label="Terraform: tofu fmt",
        stages=[["tofu fmt {}"]],
        tools="terraform",
        path="main.tf",
        source='output "scale" {\nvalue=NUMBER\n}\n',
        fault=('output "scale" {\n  value =\n}\n', "Invalid expression"),
    ),
]
