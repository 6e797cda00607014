"""HTTP to the granted hosts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from json import dumps, loads
from typing import Any

from wit_world.imports import http as _raw

from ._host import HostError, decode, encode, only, settle


@dataclass(frozen=True)
class Request:
    url: str
    method: str | None = None
    """The default is POST with a body, and otherwise GET."""
    headers: Mapping[str, str] = field(default_factory=dict)
    body: str | bytes | None = None
    json: object = None
    """A body to send as JSON, with its content type."""
    timeout: float = 5
    """In seconds."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: list[tuple[str, str]]
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        return decode(self.body)

    def json(self) -> Any:
        return loads(self.text)


def send(
    url: str,
    *,
    method: str | None = None,
    headers: Mapping[str, str] | None = None,
    body: str | bytes | None = None,
    json: object = None,
    timeout: float = 5,
) -> Response:
    """Any status is a response. Raises if there was none."""
    return only(send_all([Request(url, method, headers or {}, body, json, timeout)]))


def send_all(requests: Iterable[Request]) -> list[Response | HostError]:
    """Sends the requests side by side. One that got no response gives its error."""
    results = _raw.send([_request(request) for request in requests])
    return settle(results, lambda raw: Response(raw.status, raw.headers, raw.body))


def _request(request: Request) -> _raw.Request:
    headers, body = list(request.headers.items()), request.body
    if request.json is not None:
        body = dumps(request.json)
        if all(name.lower() != "content-type" for name in request.headers):
            headers.append(("content-type", "application/json"))
    method = request.method or ("GET" if body is None else "POST")
    return _raw.Request(method, request.url, headers, encode(body or b""), round(request.timeout * 1000))
