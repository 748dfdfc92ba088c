from dataclasses import replace

from arena.rules import GAMES
from tests.referee.raw_bot import Club
from tests.waiting import eventually

SERVICE = {"fits": True, "env": {"ARENA_MATCHMAKING": "1"}}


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
