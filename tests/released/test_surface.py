"""A program that was written against a release keeps working in this one."""

import re
from dataclasses import make_dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer

from tests.released import surface


def test_this_release_is_kept():
    assert Path(__file__).with_name(surface.version()).is_dir(), "see docs/compatibility.md"


async def test_all_that_a_release_made_public_is_still_there(release, store, restored):
    kept = (release / "surface.txt").read_text(encoding="utf-8").splitlines()
    kinds = {line.split()[0] for line in kept}
    assert kinds >= {"python", "command", "variable", "route", "metric"}
    assert surface.broken(kept, await surface.present(store)) == []


def test_the_manual_names_the_public_modules_and_imports_no_other():
    pages = [surface.ROOT / "README.md", *surface.ROOT.glob("docs/*.md")]
    manual = {page.name: page.read_text(encoding="utf-8") for page in pages}
    imported = re.findall(r"from ((?:arena|sample_bots)[\w.]*) import", "".join(manual.values()))
    public = {*surface.PUBLIC, surface.PARTLY_PUBLIC}
    assert {each for each in imported if not each.startswith("arena.v1")} <= public
    assert not [each for each in public if f"`{each}`" not in manual["compatibility.md"]]


def of_names(**names):
    return list(surface.of_module(SimpleNamespace(__name__="m", __all__=names, **names)))


@pytest.mark.parametrize(
    ("later", "reason"),
    [
        (lambda a, b=1, *, c=2: 0, None),
        (lambda a=0, b=1, c=2, d=3, *more, e=4: 0, None),
        (None, "it is gone"),
        (lambda x, b=1, *, c=2: 0, "argument 1 is no longer a"),
        (lambda a, *, b=1, c=2: 0, "argument 2 is no longer b"),
        (lambda a, /, b=1, *, c=2: 0, "argument 1 is no longer a"),
        (lambda a, b=1, *, x=2: 0, "c is gone"),
        (lambda a, b, *, c=2: 0, "b is now required"),
        (lambda a, b=1, *, c=2, d: 0, "d is now required"),
    ],
)
def test_a_function_may_only_gain_optional_arguments(later, reason):
    found = surface.broken(of_names(f=lambda a, b=1, *, c=2: 0), of_names(f=later))
    found = [each for each in found if not each.startswith("default")]
    assert found[:1] == ([f"python m.f(): {reason}"] if reason else [])


def test_a_default_may_not_change():
    kept = of_names(f=lambda a=1, *, b="x", c=None: 0)
    assert surface.broken(kept, of_names(f=lambda a=1, *, b="y", c=None, d=2: 0)) == [
        "default python m.f(b): it was 'x', and is 'y'"
    ]
    kept, later = of_command(lambda games=1: 0), of_command(lambda games=2: 0)
    assert surface.broken(kept, later) == ["default command c --games: it was 1, and is 2"]


def test_a_default_that_has_fields_may_gain_one_but_not_change_one():
    def with_default(**values):
        value = make_dataclass("Clock", values)(**values)
        return of_names(f=lambda clock=value: 0)

    assert surface.broken(with_default(move=1), with_default(move=1, bank=2)) == []
    assert surface.broken(with_default(move=1), with_default(move=2)) == [
        "default python m.f(clock).move: it was 1, and is 2"
    ]


def test_a_class_may_not_lose_a_field():
    kept, later = (make_dataclass("C", fields) for fields in ("ab", "a"))
    kept.__module__ = later.__module__ = surface.__name__
    assert "python m.C.b: it is gone" in surface.broken(of_names(C=kept), of_names(C=later))


def of_command(function):
    (app := typer.Typer(add_completion=False)).command()(function)
    return list(surface.of_command("c", typer.main.get_command(app)))


@pytest.mark.parametrize(
    ("later", "reason"),
    [
        (lambda renamed, games="1", seed="": 0, None),
        (lambda bot, rounds="1": 0, "--games= is gone"),
        (lambda games="1": 0, "argument 1 is gone"),
        (lambda bot, other, games="1": 0, "argument 2 is now required"),
    ],
)
def test_a_command_may_only_gain_optional_flags(later, reason):
    found = surface.broken(of_command(lambda bot, games="1": 0), of_command(later))
    found = [each for each in found if not each.startswith("default")]
    assert found == ([f"command c: {reason}"] if reason else [])
