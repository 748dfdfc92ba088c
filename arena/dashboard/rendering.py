"""A page's data as HTML or as JSON."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import msgspec
from google.protobuf.message import Message
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from arena.dashboard.charts import chart, interval_of, scale_of
from arena.dashboard.filters import FILTERS
from arena.dashboard.visits import new_form_id, site_of
from arena.errors import (
    AlreadyExists,
    ArenaError,
    Forbidden,
    InvalidInput,
    NotFound,
    OverLimit,
    Refused,
    Unauthenticated,
)
from arena.games import GameError
from arena.store.site import SiteDetails
from arena.wire.plain import plain

Data = Mapping[str, Any]

_STATUSES = {
    GameError: 424,
    InvalidInput: 400,
    Unauthenticated: 401,
    Forbidden: 403,
    NotFound: 404,
    AlreadyExists: 409,
    Refused: 409,
    OverLimit: 413,
    ArenaError: 503,
}


class Refusal(NamedTuple):
    """Of a form."""

    reason: str
    typed: Mapping[str, str]


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(FILTERS)
_templates.globals.update(chart=chart, interval_of=interval_of, scale_of=scale_of)


def load_templates() -> None:
    """So that no visitor waits while one is compiled."""
    for name in _templates.list_templates():
        _templates.get_template(name)


def html(
    request: Request,
    template: str,
    data: Data,
    status: int = 200,
    *,
    current: bool = False,
    alone: bool = False,
) -> Response:
    """A page that is `alone` has no arena around it to link to."""
    caller = getattr(request.state, "caller", None)
    refused = getattr(request.state, "refused", None)
    path = request.scope["raw_path"].decode("latin-1")

    def typed(action: str, key: str) -> Mapping[str, str]:
        ours = refused and unquote(action.partition("?")[0]) == unquote(path)
        return refused.typed if refused and ours and refused.typed.get("key", "") == key else {}

    site = SiteDetails() if alone else site_of(request).details
    frame = {
        "site": site,
        "role": caller.role if caller else "",  # Not a name: an owner's may be an e-mail address.
        "runs": getattr(request.state, "runs", ()),  # The leagues that the visitor may manage.
        "path": path,
        "address": address_of(request),
        "origin": site.address or str(request.base_url).rstrip("/"),
        # A refused form's page has the form's address, at which there is no stream.
        "current": current and not refused,
        "refusal": refused.reason if refused else "",
        "notice": getattr(request.state, "notice", None),
        "done": request.query_params.get("done", ""),
        "typed": typed,
        "alone": alone,
        "once": partial(new_form_id, request),
    }
    return HTMLResponse(_templates.get_template(template).render(data, frame=frame), status)


def address_of(request: Request) -> str:
    """Its path and query, as they were sent."""
    parts = request.scope["raw_path"], request.scope["query_string"]
    return b"?".join(filter(None, parts)).decode("latin-1")


def status_of(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return error.status_code
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def download(data: bytes, name: str, media_type: str = "application/octet-stream") -> Response:
    return Response(data, media_type=media_type, headers=attachment(name))


def attachment(name: str) -> dict[str, str]:
    """`curl -OJ` reads only the plain form, in which most names fit."""
    escaped = quote(name, safe="")
    parameter = f'filename="{name}"' if escaped == name else f"filename*=UTF-8''{escaped}"
    return {"Content-Disposition": f"attachment; {parameter}"}


def current_block(name: str, data: Data) -> str:
    """The part of a page that changes. Those who watch share it, so it has no `frame`."""
    template = _templates.get_template(name)
    return "".join(template.blocks["current"](template.new_context(dict(data))))


def svg(template: str, data: Data) -> Response:
    return Response(_templates.get_template(template).render(data), media_type="image/svg+xml")


def json(data: object) -> bytes:
    return msgspec.json.encode(data, enc_hook=_plain)


def json_response(data: object, status: int = 200) -> Response:
    return Response(json(data), status, media_type="application/json")


def _plain(value: object) -> object:
    if isinstance(value, Message):
        return plain(value)
    raise NotImplementedError
