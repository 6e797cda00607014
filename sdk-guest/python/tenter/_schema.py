"""The JSON Schema of a tool's input, from its function's annotations."""

import inspect
from collections.abc import Callable, Iterable
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    Required,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

_PRIMITIVES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def of_parameters(function: Callable[..., object]) -> dict[str, Any]:
    hints = get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters
    for name, parameter in parameters.items():
        if name not in hints or parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"the tool's parameter `{name}` must be an ordinary one, with a type annotation")
    required = [name for name, parameter in parameters.items() if parameter.default is parameter.empty]
    return _of_fields({name: hints[name] for name in parameters}, required)


def _of_fields(hints: dict[str, Any], required: Iterable[str]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {name: _of_type(hint) for name, hint in hints.items()},
        "required": sorted(required),
        "additionalProperties": False,
    }


def _of_type(hint: Any) -> dict[str, Any]:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        schema = _of_type(arguments[0])
        for extra in arguments[1:]:
            if isinstance(extra, str):
                schema["description"] = extra
            elif isinstance(extra, dict):
                schema |= extra
        return schema
    if origin in (Required, NotRequired):
        return _of_type(arguments[0])
    if origin in (Any, object):
        return {}
    if origin in _PRIMITIVES:
        return {"type": _PRIMITIVES[origin]}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (Union, UnionType):
        return {"anyOf": [_of_type(argument) for argument in arguments]}
    if origin is list:
        return {"type": "array", "items": _of_type(arguments[0] if arguments else Any)}
    if origin is dict:
        return {"type": "object", "additionalProperties": _of_type(arguments[1] if arguments else Any)}
    if is_typeddict(hint):
        return _of_fields(get_type_hints(hint, include_extras=True), hint.__required_keys__)
    raise TypeError(
        f"a tool cannot take {hint}: use str, int, float, bool, None, list, dict, Literal, a union or a TypedDict"
    )
