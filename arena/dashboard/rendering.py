"""A page's data as HTML or as JSON."""

from collections.abc import Mapping
from typing import Any

import msgspec
from google.protobuf.message import Message
from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from arena.dashboard.charts import chart, interval_of, scale_of
from arena.dashboard.filters import FILTERS
from arena.wire.plain import plain

Data = Mapping[str, Any]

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
    request: Request, template: str, data: Data, status: int = 200, *, current: bool = False
) -> Response:
    caller = getattr(request.state, "caller", None)
    frame = {
        "role": caller.role if caller else "",  # Not a name: an owner's may be an e-mail address.
        "path": request.scope["raw_path"].decode("latin-1"),
        "origin": str(request.base_url).rstrip("/"),
        "current": current,
    }
    return HTMLResponse(_templates.get_template(template).render(data, frame=frame), status)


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
