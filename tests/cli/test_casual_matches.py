import threading
from dataclasses import replace

import pytest

from arena.client import Client
from arena.rules import GAMES
from arena.v1.status_pb2 import GetStatusResponse
from tests.referee.raw_bot import Club
from tests.waiting import eventually

SERVICE = {"fits": True, "env": {"ARENA_MATCHMAKING": "1"}}


@pytest.mark.long
def test_a_bot_is_paused_comes_back_climbs_the_ladder_and_challenges(service, terminal, tmp_path):
    def why(bot):
        return terminal.json("match", "why", token=bot.token)[-1]

    def listed():
        return terminal.json("match", "list", "--league", "quick", "--bot", late.name)

    client, rules = service.client, replace(GAMES["two-handed"], name="short", max_deals=1)
    client.update_league("main", matchmaking=False)
    # Enough for the two matches that it misses, which are charged, and for one more.
    client.create_league("quick", rules, move_time=60, absence=1, daily_games=12)
    with Club(service) as club:
        late, other = club.bot(ready=False), club.bot()
        client.join_league("quick", [late.name, other.name])
        eventually(lambda: why(late)["state"] == "paused", "a pause")
        assert [match["state"] for match in listed()] == ["cancelled"] * 2
        assert late.name in listed()[0]["reason"]
        assert "connect it again" in " ".join(terminal.text("match", "why", late.name).split())

        client.update_league("quick", absence=60)
        late.ready = True
        other.connect()
        late.connect()
        eventually(lambda: listed()[0]["state"] == "finished", "a ladder match")
        eventually(lambda: why(late)["state"] == "spent", "the end of the budget")
        id, record = listed()[0]["id"], tmp_path / "match.json"
        assert "on the ladder" in terminal.text("match", "show", id, "--record", record)
        terminal.text("verify", record)
        terminal.text("replay", id)
        assert service.redis.client.ttl(f"arena:record:{id}") > 0

        flags = "--league", "quick", "--games", 1, "--wait"
        match = terminal.json("match", "challenge", other.name, *flags, token=late.token)
        assert (match["state"], match["challenge"], len(match["games"])) == ("finished", True, 1)
        rows = terminal.rows("match", "list", "--league", "quick")
        assert [match["id"], "challenge"] in [row[:2] for row in rows]
        eventually(lambda: [each.games for each in client.ladder("quick").rungs] == [4, 4])


def test_a_ladder_match_gives_way_to_a_season_and_goes_on_afterwards(service, terminal):
    client, rules = service.client, replace(GAMES["two-handed"], name="short", max_deals=2)
    client.update_league("main", matchmaking=False)
    client.create_league("slow", rules, move_time=60, daily_games=4)
    thinking, asked = threading.Event(), threading.Event()

    def think(bot, turn):
        thinking.set()
        asked.wait(60)
        return turn.legal[0]

    with Club(service) as club:
        bots = [club.bot(think, tables=1).name for _ in range(2)]
        client.join_league("slow", bots)
        assert thinking.wait(60)
        [ladder] = terminal.json("match", "list", "--league", "slow")
        client.create_season("urgent", league="slow", bots=bots, games=1)
        eventually(lambda: service.redis.client.exists("arena:casual:wanted"), "the request")
        asked.set()
        service.finished("urgent")
        eventually(lambda: client.match(ladder["id"]).digest, "the end of the ladder match")
        [handed_on] = service.referees[0].logged("match handed on")[-1:]
        assert "gives way" in handed_on["reason"]
        ended = [each["match"] for each in service.referees[0].logged("match finished")]
        assert ended[-2:] == [next(client.matches("urgent")).id, ladder["id"]]
        match = client.match(ladder["id"])
        assert ([game.rated for game in match.games], list(match.faults)) == ([True] * 4, [])


def test_status_tells_of_slow_passes_and_of_time_given_back(terminal, monkeypatch):
    report = GetStatusResponse(workers=["w"], pass_ms=4_200)
    report.referees.add(address="there:1", given_back_ms=1_500)
    monkeypatch.setattr(Client, "status", lambda *_, **__: report)
    said = " ".join(terminal.text("status").split())
    assert "a worker takes 4.2 s to look through the store" in said
    assert "there:1, 0 tables, 0 bots, 1.50 s of stalls given back to bots" in said
