"""Whole seasons through `arena up` and the commands."""

from collections import Counter
from pathlib import Path

import pytest

from arena.match import unseal, verify
from arena.rules import GAMES
from tests.end_to_end.brake import BRAKED, applied
from tests.end_to_end.relay import Relay
from tests.waiting import eventually

BOTS = Path(__file__).with_name("bots")


@pytest.mark.long
def test_each_fault_is_charged_to_the_bot_that_made_it(arena):
    host, port = arena.endpoints["grpc"].split(":")
    (arena.folder / "short.toml").write_text('base = "partnership"\nmax_deals = 3\n')
    arena.run("league", "create", "rough", "--game", "short.toml", "--move-time", 3, "--bank", 0)
    arena.start_bot("cheat", f"{BOTS / 'rough.py'}:Cheat", "--tables", "4")
    arena.start_bot("sleeper", f"{BOTS / 'rough.py'}:Sleeper", "--tables", "4")
    brake = arena.folder / "brake"
    with Relay((host, int(port))) as relay:
        env = {"ARENA_URL": relay.address, "BRAKE": str(brake)}
        arena.start_bot("dropper", BRAKED, "--tables", "4", **env)
        arena.run("league", "join", "rough", "cheat,sleeper,dropper,greedy")

        def dropper_is_playing():
            return any(
                match["state"] == "playing" and "dropper" in (p["bot"] for p in match["players"])
                for match in arena.json("match", "list", "rough")
            )

        with applied(brake):
            arena.run("season", "create", "rough", "--league", "rough", "--games", "1")
            eventually(dropper_is_playing)
            relay.cut()
        season = arena.json("season", "show", "rough", "--wait")
        assert relay.connections > 1

    assert (season["state"], season["played"], season["set_aside"]) == ("finished", 6, 0)
    faults = {row["bot"]: row["faults"] for row in season["standings"]}
    assert faults == {"cheat": 3, "sleeper": 3, "dropper": 0, "greedy": 0}
    matches = [arena.json("match", "show", m["id"]) for m in arena.json("match", "list", "rough")]
    kinds = Counter((fault["bot"], fault["kind"]) for match in matches for fault in match["faults"])
    assert kinds == {("cheat", "illegal"): 3, ("sleeper", "timeout"): 3}
    assert not any(game["forfeit"] for match in matches for game in match["games"])


@pytest.fixture(scope="module")
def a_season_of_each_game(arena):
    """All at once, since tables that share their frames cost far less."""
    with arena.client() as client:
        for game in GAMES:
            client.create_league(game, game)
            client.join_league(game, ["random", "greedy", "counter"])
            client.create_season(game, league=game, games=1)


@pytest.mark.long
@pytest.mark.usefixtures("a_season_of_each_game")
@pytest.mark.parametrize("game", GAMES)
def test_a_season_of_each_game_ends_and_its_records_replay(arena, game):
    with arena.client() as client:
        eventually(lambda: client.season(game).played == 3)
        season, ladder = client.season(game), client.ladder(game)
        records = [unseal(client.record(match.id))[0] for match in client.matches(game)]

    games_each = 3 if GAMES[game].sides == 3 else 2
    assert [row.won + row.drawn + row.lost for row in season.standings] == [games_each] * 3
    assert [row.faults for row in season.standings] == [0] * 3
    assert [rung.games for rung in ladder.rungs] == [games_each] * 3
    assert sum(rung.elo for rung in ladder.rungs) == pytest.approx(4500, abs=0.2)
    assert all(record.terms.rules == GAMES[game] and verify(record) for record in records)


def test_a_record_carries_its_house_rules_whatever_becomes_of_their_file(arena):
    file = arena.folder / "club.toml"
    file.write_text('base = "standard"\ntarget = 500\n[meld_values]\ndix = 15\n')
    arena.run("league", "create", "club", "--game", file)
    file.unlink()
    with arena.client() as client:
        client.join_league("club", ["greedy", "counter"])
        client.create_season("club", league="club")
        eventually(lambda: client.season("club").played)
        record, _ = unseal(client.record(next(client.matches("club")).id))
    rules = record.terms.rules
    assert (rules.base, rules.target, rules.meld_values.dix) == ("standard", 500, 15)
    assert verify(record)
