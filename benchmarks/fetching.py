"""HTTP to an arena on this machine, whatever proxy the environment names."""

from http.client import HTTPResponse
from urllib.request import ProxyHandler, Request, build_opener

_OPENER = build_opener(ProxyHandler({}))
_SECONDS = 60


def get(url: str, headers: dict[str, str] | None = None) -> HTTPResponse:
    """A status of 400 or more raises `HTTPError`."""
    response: HTTPResponse = _OPENER.open(Request(url, headers=headers or {}), timeout=_SECONDS)
    return response


def fetch(url: str) -> str:
    with get(url) as response:
        return response.read().decode()
