"""What programs may rely on, as a plain list, and whether a later list keeps an earlier one.

A line is a name and, after a tab, its arguments: those that go by position, a `*`, and those that
go by name. `?` marks one that may be left out, `_` one with no name, and `...` any number more.
"""

import dis
import inspect
import re
from dataclasses import fields
from enum import Enum
from importlib import import_module
from pathlib import Path
from unittest.mock import MagicMock, patch

import typer
from prometheus_client.parser import text_string_to_metric_families

from arena.cli.main import app as command_line
from arena.dashboard.app import create_app
from arena.league.formats import FORMATS
from arena.limits import Limits
from arena.sandbox.limits import SandboxLimits
from arena.service.play.counts import PlayCounts
from arena.settings import Settings
from referee.tables.metrics import Metrics

ROOT = Path(__file__).parents[2]
PACKAGES = ("arena", "referee", "workers", "sample_bots")
PUBLIC = (
    "arena.client",
    "arena.errors",
    "arena.files.export",
    "arena.games",
    "arena.league",
    "arena.local",
    "arena.local.learn",
    "arena.openspiel",
    "arena.rules",
    "arena.sdk",
    "arena.sdk.connection",
    "sample_bots",
)
PARTLY_PUBLIC = "arena.league.formats"
"""Users make a format, to give to the client. Only the service calls its methods."""
_PROTOCOLS = {"__call__", "__enter__", "__aenter__", "__iter__", "__len__", "__getitem__"}


async def present(store):
    """The store must have a ladder, or its metrics would show no labels."""
    with patch("arena.dashboard.app.with_headers", lambda app: app):
        dashboard = create_app(store, lambda: False)
    lines = [
        *(line for module in PUBLIC for line in of_module(import_module(module))),
        *(_of_function(f"python {PARTLY_PUBLIC}.{cls.__name__}", cls) for cls in FORMATS.values()),
        *of_command("arena", typer.main.get_command(command_line)),
        *_variables(),
        *_routes(dashboard),
        *await _metrics(dashboard),
    ]
    return sorted(set(lines))


def broken(kept, now):
    """Each promise of the lines `kept` that the lines `now` break."""
    now = dict(map(_split, now))
    return [
        f"{name}: {reason}"
        for name, arguments in map(_split, kept)
        for reason in (_changes(arguments, now[name]) if name in now else ["it is gone"])
    ]


def _split(line):
    name, _, arguments = line.partition("\t")
    return name, arguments.split()


def _changes(old, new):
    (old_places, old_names), (new_places, new_names) = _halves(old), _halves(new)
    for place, name in enumerate(old_places):
        if name != "_" and new_places[place : place + 1] != [name]:
            yield f"argument {place + 1} is no longer {name}"
        elif place >= len(new_places):
            yield f"argument {place + 1} is gone"
    for name in old_names:
        if name not in new_names and (name == "..." or name not in new_places):
            yield f"{name} is gone"
    for place, word in enumerate(new):
        unnamed = place < min(len(old_places), len(new_places)) and old[place] == "_"
        if not (word.endswith("?") or word == "*" or word in old or unnamed):
            yield f"{word} is now required"
        elif word == "_" and not unnamed:
            yield f"argument {place + 1} is now required"


def _halves(arguments):
    names = [word.removesuffix("?") for word in arguments]
    star = names.index("*") if "*" in names else len(names)
    return names[:star], names[star + 1 :]


def _line(name, by_place, by_name):
    arguments = " ".join([*by_place, "*", *by_name] if by_name else by_place)
    return f"{name}\t{arguments}".rstrip()


def of_module(module):
    for name in module.__all__:
        value, path = getattr(module, name), f"python {module.__name__}.{name}"
        yield path
        if inspect.isclass(value):
            yield from _of_class(path, value)
        elif callable(value) and _is_ours(value):
            yield _of_function(path, value)


def _is_ours(value):
    return value.__module__.partition(".")[0] in (*PACKAGES, "tests")


def _of_class(path, cls):
    ours = [each for each in cls.__mro__ if _is_ours(each)]
    for base in cls.__mro__[1:]:
        if base in (str, int, tuple) or issubclass(base, Exception):
            yield f"{path} < {base.__name__}"
    if issubclass(cls, Enum):
        yield from (f"{path}.{each.name} = {each.value!r}" for each in cls)
    elif not issubclass(cls, dict | Exception) or inspect.isfunction(cls.__init__):
        yield _of_function(path, cls)
        yield _line(f"{path} subclassed", [], sorted(getattr(cls, "__abstractmethods__", ())))
    for name in {name for each in ours for name in _members(each)}:
        if not name.startswith("_") or name in _PROTOCOLS:
            member = inspect.getattr_static(cls, name, None)
            if inspect.isfunction(member):
                yield _of_function(f"{path}.{name}", member, skip=1)
            elif isinstance(member, classmethod | staticmethod):
                yield _of_function(f"{path}.{name}", getattr(cls, name))
            else:
                yield f"{path}.{name}"


def _members(cls):
    yield from vars(cls)
    yield from inspect.get_annotations(cls)
    if inspect.isfunction(init := vars(cls).get("__init__")):
        yield from (op.argval for op in dis.get_instructions(init) if op.opname == "STORE_ATTR")


def _of_function(path, function, skip=0):
    by_place, by_name = [], []
    for each in list(inspect.signature(function).parameters.values())[skip:]:
        word = "_" if each.kind is each.POSITIONAL_ONLY else each.name
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            word = "...?"
        elif each.default is not each.empty:
            word += "?"
        (by_name if each.kind >= each.KEYWORD_ONLY else by_place).append(word)
    return _line(f"{path}(){' async' * inspect.iscoroutinefunction(function)}", by_place, by_name)


def of_command(path, command):
    context, by_place, by_name = typer.Context(command), [], []
    for each in command.get_params(context):
        optional = "" if each.required else "?"
        if each.param_type_name == "argument":
            by_place += [f"_{optional}", *["...?"] * (each.nargs == -1)]
        else:
            value = "" if each.is_flag else "="
            by_name += [f"{flag}{value}{optional}" for flag in (*each.opts, *each.secondary_opts)]
    yield _line(f"command {path}", by_place, sorted(by_name))
    if hasattr(command, "list_commands"):
        for name in command.list_commands(context):
            yield from of_command(f"{path} {name}", command.get_command(context, name))


def _variables():
    for prefix, settings in (("", Settings), ("MAX_", Limits), ("SANDBOX_", SandboxLimits)):
        yield from (f"variable ARENA_{prefix}{each.name.upper()}" for each in fields(settings))
    for package in PACKAGES:
        for file in (ROOT / package).rglob("*.py"):
            named = re.findall(r'"(ARENA_[A-Z_]*[A-Z])"', file.read_text(encoding="utf-8"))
            yield from (f"variable {name}" for name in named)


def _routes(dashboard):
    for route in dashboard.routes:
        for method in getattr(route, "methods", ()):
            if method != "HEAD":
                yield f"route {method} {re.sub('{.*?}', '{}', route.path)}"


async def _metrics(dashboard):
    parts = []

    async def send(message):
        parts.append(message.get("body", b""))

    request = {"type": "http", "method": "GET", "path": "/metrics", "query_string": b""}
    await dashboard(request | {"headers": []}, None, send)
    of_the_store = text_string_to_metric_families(b"".join(parts).decode())
    return [
        f"metric {sample.name} {family.type} {label}".rstrip()
        for family in (*of_the_store, *Metrics(MagicMock(counts=PlayCounts())).collect())
        for sample in family.samples
        for label in ("", *sample.labels)
    ]
