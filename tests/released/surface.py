"""What programs may rely on, as a plain list, and whether a later list keeps an earlier one.

A line is a name and, after a tab, its arguments: those that go by position, a `*`, and those that
go by name. `?` marks one that may be left out, `_` one with no name, and `...` any number more.
A line that starts with `default` has a value after its tab.
"""

import dis
import inspect
import re
import tomllib
from dataclasses import fields, is_dataclass
from enum import Enum
from importlib import import_module
from pathlib import Path
from unittest.mock import MagicMock, patch

import msgspec
import typer
from prometheus_client.parser import text_string_to_metric_families

from arena.cli.main import app as command_line
from arena.dashboard.app import create_app
from arena.league.formats import FORMATS
from arena.limits import Limits
from arena.sandbox.limits import SandboxLimits
from arena.service.play.counts import PlayCounts
from arena.settings import ProviderSettings, Settings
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


def version():
    """The installed package's may be older, until it is installed again."""
    return tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def dashboard_of(store):
    with patch("arena.dashboard.app.with_headers", lambda app: app):
        return create_app(store, lambda: False)


async def present(store):
    """The store must have a ladder, or its metrics would show no labels."""
    dashboard = dashboard_of(store)
    lines = [
        *(line for module in PUBLIC for line in of_module(import_module(module))),
        *_formats(),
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
        for name, old in map(_split, kept)
        for reason in _reasons(name, old, now.get(name))
    ]


def _split(line):
    name, _, rest = line.partition("\t")
    return name, rest


def _reasons(name, old, new):
    if new is None:
        yield "it is gone"
    elif not name.startswith("default "):
        yield from _changes(old.split(), new.split())
    elif new != old:
        yield f"it was {old}, and is {new}"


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


def _default(name, value):
    """A value with fields has a line for each, so that it may gain more."""
    if isinstance(value, msgspec.Struct) or is_dataclass(value):
        for field in inspect.signature(type(value)).parameters:
            yield from _default(f"{name}.{field}", getattr(value, field))
    else:
        shown = value.value if isinstance(value, Enum) else value
        yield f"default {name}\t{getattr(shown, '__name__', None) or repr(shown)}"


def _formats():
    for cls in FORMATS.values():
        yield from _of_function(f"python {PARTLY_PUBLIC}.{cls.__name__}", cls)


def of_module(module):
    for name in module.__all__:
        value, path = getattr(module, name), f"python {module.__name__}.{name}"
        yield path
        if inspect.isclass(value):
            yield from _of_class(path, value)
        elif callable(value) and _is_ours(value):
            yield from _of_function(path, value)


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
        yield from _of_function(path, cls)
        yield _line(f"{path} subclassed", [], sorted(getattr(cls, "__abstractmethods__", ())))
    for name in {name for each in ours for name in _members(each)}:
        if not name.startswith("_") or name in _PROTOCOLS:
            member = inspect.getattr_static(cls, name, None)
            if inspect.isfunction(member):
                yield from _of_function(f"{path}.{name}", member, skip=1)
            elif isinstance(member, classmethod | staticmethod):
                yield from _of_function(f"{path}.{name}", getattr(cls, name))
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
            yield from _default(f"{path}({each.name})", each.default)
        (by_name if each.kind >= each.KEYWORD_ONLY else by_place).append(word)
    yield _line(f"{path}(){' async' * inspect.iscoroutinefunction(function)}", by_place, by_name)


def of_command(path, command):
    context, by_place, by_name = typer.Context(command), [], []
    for each in command.get_params(context):
        optional = "" if each.required else "?"
        is_argument = each.param_type_name == "argument"
        if each.default is not None:
            called = f"argument {len(by_place) + 1}" if is_argument else each.opts[0]
            yield from _default(f"command {path} {called}", each.default)
        if is_argument:
            by_place += [f"_{optional}", *["...?"] * (each.nargs == -1)]
        else:
            value = "" if each.is_flag else "="
            by_name += [f"{flag}{value}{optional}" for flag in (*each.opts, *each.secondary_opts)]
    yield _line(f"command {path}", by_place, sorted(by_name))
    if hasattr(command, "list_commands"):
        for name in command.list_commands(context):
            yield from of_command(f"{path} {name}", command.get_command(context, name))


def _variables():
    kinds = {"": Settings, "MAX_": Limits, "SANDBOX_": SandboxLimits, "OIDC_": ProviderSettings}
    for prefix, settings in kinds.items():
        yield from (f"variable ARENA_{prefix}{each.name.upper()}" for each in fields(settings))
    for each in fields(Settings):
        yield from _default(f"variable ARENA_{each.name.upper()}", each.default)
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
