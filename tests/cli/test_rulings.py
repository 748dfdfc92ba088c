"""What the organiser types to run a season, and is shown."""

import re

import pytest

from arena.league.formats import Groups, Swiss
from tests.waiting import eventually

pytestmark = pytest.mark.long


@pytest.fixture(scope="module", autouse=True)
def bots(service):
    """None ever connects, so only a withdrawal settles a fixture."""
    for name in ("ada", "bob", "cy", "di"):
        service.client.register(name)


def test_a_season_is_paused_resumed_and_cancelled_which_ends_a_wait(terminal, service):
    service.client.create_season("halting", format=Swiss())
    assert "arena season resume halting" in terminal.text("season", "pause", "halting")
    assert "Paused: 0 of 4" in terminal.text("season", "show", "halting")
    assert terminal.json("season", "resume", "halting")["state"] == "playing"
    terminal.text("season", "cancel", "halting")
    assert terminal.json("season", "show", "halting", "--wait")["state"] == "cancelled"
    assert "has been cancelled" in terminal.refusal("season", "resume", "halting")


def test_groups_and_a_bracket_are_shown_with_withdrawals_voids_and_replays(terminal, service):
    cup = service.client.create_season("cup", format=Groups(groups=2, advance=1))
    assert cup.fixtures == 3
    for bot in ("cy", "di"):
        terminal.text("season", "withdraw", "cup", bot, "--reason", "[red]gone")
    eventually(lambda: len(list(service.client.matches("cup"))) == 3)
    first, second, _ = (match.id for match in service.client.matches("cup"))
    assert terminal.json("match", "void", first, "--reason", "a flood")["state"] == "void"
    again = terminal.json("match", "replay", second, "--reason", "a fire")["id"]
    assert f"Void: a fire\nMatch {again} takes its place." in terminal.text("match", "show", second)
    shown = terminal.text("season", "show", "cup")
    for words in ("Group B", "qualifies", "Final", "Places so far", "cy was withdrawn: [red]gone"):
        assert words in shown
    assert terminal.run("match", "void", again)[0] == 2, "a reason is required"


def test_a_deadline_is_extended_and_shown_with_who_has_submitted(terminal):
    terminal.text("season", "create", "course", "--deadline", "2999-05-01 12:00 UTC")
    extend = "season", "extend", "course", "ada", "--deadline"
    assert "earlier than" in terminal.refusal(*extend, "2999-04-01 12:00 UTC")
    terminal.text(*extend, "2999-05-03 12:00 UTC")
    shown = terminal.text("season", "show", "course")
    assert "Scheduled" in shown
    assert (shown.count("nothing was submitted"), shown.count("has until 2999-05-0")) == (4, 1)
    said = terminal.text(*extend[:3], "--deadline", "2999-06-15 12:00 UTC")
    assert re.search(r"Everybody has until 2999-06-1. ..:..:59", said)
    assert re.search(r"Deadline: 2999-06-1. ..:..:59", terminal.text("season", "show", "course"))
    terminal.text(*extend[:3], "--deadline", "2999-06-15 12:01:00 UTC")
    assert re.search(r"Deadline: 2999-06-1. ..:..:00", terminal.text("season", "show", "course"))
