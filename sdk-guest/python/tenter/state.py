"""A small private store of JSON values, under the `state` grant."""

import json
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from wit_world.imports import state as _raw

from ._host import attempt

Scope = Literal["session", "project", "cache"]
"""This agent session, this repository on this machine, or a cache for all projects whose entries may vanish."""

_T = TypeVar("_T")


def get(scope: Scope, key: str, default: object = None) -> Any:
    stored = attempt(_raw.get, _raw.Scope[scope.upper()], key)
    return default if stored is None else json.loads(stored)


def set(scope: Scope, key: str, value: object) -> None:
    attempt(_raw.set, _raw.Scope[scope.upper()], key, json.dumps(value).encode())


def delete(scope: Scope, key: str) -> None:
    attempt(_raw.set, _raw.Scope[scope.upper()], key, None)


def update(scope: Scope, key: str, change: Callable[[_T], _T], default: _T) -> _T:
    """Changes a value without losing a parallel hook's change, and returns it. `change` may run more than once."""
    where, initial = _raw.Scope[scope.upper()], json.dumps(default)
    while True:
        before = attempt(_raw.get, where, key)
        value = change(json.loads(initial if before is None else before))
        if attempt(_raw.swap, where, key, before, json.dumps(value).encode()):
            return value
