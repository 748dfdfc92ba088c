"""Commands and `/api` answer as they did in a release: with its statuses, and all its keys."""

import json
import sys

import pytest
import typer

from arena.cli.main import app
from arena.rules import GAMES
from tests.released import reports, surface, tour
from tests.released.conftest import RELEASES

TOURED = [each for each in RELEASES if each.name != "0.1.0"]
"""That one kept no answers."""


@pytest.mark.long
@pytest.mark.timeout(400)
@pytest.mark.parametrize("release", TOURED, ids=lambda folder: folder.name)
def test_all_that_a_release_answered_is_still_answered(release, tmp_path):
    kept = reports.read_json(release / tour.ANSWERS)
    with tour.touring(release, tmp_path) as tourist:
        now = {request: tourist.ask(request) for request in kept}
    assert tour.broken(kept, now) == []


def test_the_tour_asks_every_command_for_its_json_and_repeats_no_line():
    lines = tour.commands()
    assert len(set(lines)) == len(lines)
    with_json = [
        line.removeprefix("command ").partition("\t")[0]
        for line in surface.of_command("arena", typer.main.get_command(app))
        if line.startswith("command") and "--json?" in line
    ]
    asked = [line for line in lines if line.endswith(" --json")]
    assert len(with_json) > 50
    assert [each for each in with_json if not any(f"{each} " in line for line in asked)] == []


ANSWER = {"bots": [{"name": "north", "elo": 1500}, {"name": "east", "owner": None}], "games": 2}


@pytest.mark.parametrize(
    ("status", "change", "lost"),
    [
        (0, {"new": 1, "bots": [{"name": "west", "elo": 0.5, "owner": "somebody"}]}, None),
        (1, {}, "status 0"),
        (0, {"bots": [{"name": "north", "rating": 1500, "owner": None}]}, "key .bots[].elo"),
        (0, {"bots": [{"name": "north", "elo": 1500}]}, "key .bots[].owner"),
        (0, {"games": "2"}, "type .games number"),
        (0, {"games": None}, "type .games number"),
    ],
)
def test_an_answer_may_gain_keys_but_keeps_its_status_keys_and_types(status, change, lost):
    kept, now = tour.facts_of(0, json.dumps(ANSWER)), json.dumps(ANSWER | change)
    found = tour.broken({"c": kept}, {"c": tour.facts_of(status, now)})
    assert found[:1] == ([f"c: {lost} is gone"] if lost else [])


def test_a_real_commands_changed_status_key_and_default_are_caught(tmp_path, monkeypatch):
    refused, shown = "! arena rules show missing", "= arena rules show partnership --json"
    tourist = tour.Tourist(tmp_path, {"ARENA_URL": ""})
    kept = {request: tourist.ask(request) for request in (refused, shown)}

    def print_changed(rules):
        rules = json.loads(json.dumps(rules))
        rules["least_bid"], rules["target"] = rules.pop("min_bid"), 7
        print(json.dumps(rules))

    monkeypatch.setattr("arena.cli.local.rules.print_json", print_changed)
    monkeypatch.setattr("arena.cli.main.notify", lambda *_: sys.exit(3))
    found = tour.broken(kept, {request: tourist.ask(request) for request in kept})
    assert {
        f"{refused}: status 1 is gone",
        f"{shown}: key .min_bid is gone",
        f"{shown}: value .target {GAMES['partnership'].target} is gone",
    } <= set(found)
