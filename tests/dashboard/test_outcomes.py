"""How matches and deals ended, and which of them are listed."""

import re

import pytest
from msgspec.structs import replace

from arena.league.formats import Knockout
from arena.rules import Move
from arena.service.season import rulings
from arena.service.tasks import Task
from arena.store.projections import LATEST
from arena.v1.leagues_pb2 import LeagueSettings
from tests.dashboard.site import Staged, text_of

CROWD = "abcdefghijklmno"
"""Their round robin has 105 matches."""


@pytest.fixture
def site(fresh_site, store, clock):
    """One that is never a beat behind."""
    return fresh_site(clock, beat=0)


def faulty(seat, answer="what?"):
    return lambda game: answer if game.seat == seat else game.legal[0]


def listed(site, path, kind):
    return [match["id"] for match in site.json(path)[kind]]


async def test_a_league_has_its_matches_listed_however_busy_the_others_are(
    site, stage, redis_server
):
    finished = await Staged.begin(stage, "two-handed", deals=1)
    await finished.finish()
    await stage.season(CROWD, settings=LeagueSettings(private=True), games=1)
    await stage.connect(stage.ids, tables=len(CROWD))
    await stage.work()
    crowd = await stage.leases()
    playing = await Staged.begin(stage, "single-pack", deals=1)
    assert len(crowd) > 100
    for path in ("/live?league=single-pack", "/live", "/"):
        assert listed(site, path, "playing") == [playing.id]
    assert listed(site, "/seasons/cup%204", "playing") == [playing.id]

    for lease in crowd:
        await stage.finish(lease)
    await stage.work(Task.RATE)
    for path in ("/live?league=two-handed", "/live", "/"):
        assert listed(site, path, "finished") == [finished.id]
    assert len((await stage.store.projections.latest(["3"]))["3"]) == LATEST

    redis_server.client.delete("arena:tables:latest", "arena:tables:edition")  # As in 0.1.0.
    assert listed(site, "/live", "finished") == []
    await stage.work(Task.RATE)
    assert listed(site, "/live", "finished") == [finished.id]


async def test_a_walkover_is_never_shown_as_a_match_that_was_played(site, stage):
    await stage.season("ab", format=Knockout(), games=1, allowance=1)
    await stage.connect("a")
    await stage.wait(10)
    for path in (
        "/seasons/spring",
        "/seasons/spring/fixtures",
        "/matches/1-1",
        "/matches/1-1/live",
    ):
        text = text_of(site.get(path)).partition("Final places")[0]
        assert "walkover" in text.lower(), path
        assert not re.search("Replay|1–0|0–1", text), path
    assert "b did not play" in text_of(site.get("/seasons/spring/fixtures"))
    assert "Walkover It did not play –" in text_of(site.get("/bots/b"))
    assert "Walkover Another bot did not play –" in text_of(site.get("/bots/a"))


async def test_a_forfeit_is_told_from_a_loss_wherever_the_match_is_shown(site, stage):
    played = await Staged.begin(stage, "two-handed", deals=1, format=Knockout(), games=3)
    loser = played.match.terms.players[played.match.present.lineup[0]].name
    [winner] = {"ann", "bob"} - {loser}
    await played.deal(faulty(0))
    await played.finish()
    await stage.work(Task.RATE)
    for path, words in {
        "/live": "1 forfeited",
        "/seasons/cup%202": f"{played.id} (forfeit)",
        "/seasons/cup%202/fixtures": f"{loser} forfeited 1 game",
        f"/matches/{played.id}": f"Forfeits Game 1 {loser} reached the limit of faults",
        f"/bots/{loser}": "It forfeited 1 game",
        f"/bots/{winner}": "Another bot forfeited",
    }.items():
        assert words in text_of(site.get(path)), path
    assert site.json(f"/bots/{winner}")["lapses"] == []


async def test_faults_are_given_by_version_and_kind_and_a_void_takes_them_back(site, stage):
    await stage.season("ab", game="two-handed", cycles=3, games=1)
    await stage.connect("ab", tables=3)
    await stage.work()
    for lease, (version, answer) in zip(
        await stage.leases(), [("old", "?"), ("new", "bid 250"), ("new", "?")], strict=True
    ):
        opened, match = await stage.begin(lease, version)
        (timed := match.next_game()).deal()
        choose = faulty(timed.lineup.index([bot.name for bot in opened.bots].index("a")), answer)
        while not match.over:
            timed.answer(choose(timed.game), 0.0)
        result, record = opened.outcome(match, stage.clock())
        # Release 0.1.0 kept no kinds.
        await opened.finish(replace(result, fault_kinds=()) if version == "old" else result, record)
    await stage.work(Task.RATE)
    text = text_of(site.get("/bots/a"))
    assert "Version new 6 faults: 3 illegal, 3 malformed · 2 games forfeited" in text
    assert "Version old 3 faults · 1 game forfeited" in text
    for match in ("1-1", "1-2"):
        await rulings.void(stage.store, match, "a test")
    await stage.work(Task.RATE)
    text = text_of(site.get("/bots/a"))
    assert "Version new 3 faults: 3 malformed · 1 game forfeited Latest" in text


@pytest.mark.parametrize("seating", ["team", "mixed"])
async def test_the_tally_counts_the_games_so_far_and_ends_as_the_result(site, stage, seating):
    names = ["ann", "bob", "cy", "di"][: 4 if seating == "mixed" else 2]
    settings, games = LeagueSettings(seating=f"SEATING_{seating.upper()}"), 12 if names[2:] else 3
    played = await Staged.begin(stage, names=names, deals=1, settings=settings, games=games)
    await played.deal(faulty(0))
    first = site.json(f"/matches/{played.id}/live/1/1")["tally"]
    assert [each["before"] for each in first] == [0] * len(names)
    assert sum(each["after"] for each in first) == len(names) - 1
    await played.finish()
    assert site.json(f"/matches/{played.id}/live/1/1")["tally"] == first
    last = site.json(f"/matches/{played.id}/live/{games}/1")["tally"]
    match = site.json(f"/matches/{played.id}")["match"]
    assert [each["bot"] for each in last] == match["bots"]
    assert [each["after"] for each in last] == match["won"]


async def test_a_contract_is_called_made_or_set_as_the_bots_page_counts_it(site, stage):
    def overbid(game):
        return game.legal[-1] if game.legal[0] is Move.PASS else game.legal[0]

    played = await Staged.begin(stage, deals=1, games=8)
    await played.deal(overbid)
    await played.deal(lambda game: game.legal[0] if game.legal[0] is Move.PASS else "what?")
    await played.finish()
    await stage.work(Task.RATE)
    ends = [site.json(f"/matches/{played.id}/live/{n}/1")["scenes"][-1] for n in range(1, 9)]
    assert "went set, and failed the contract of" in ends[0]["headline"]
    assert "contract" not in " ".join(ends[1]["lines"])
    marks = [mark for scene in ends for seat in scene["seats"] for mark in seat["marks"]]
    for fate in ("made", "set"):
        counted = sum(site.json(f"/bots/{bot}")["conduct"][fate] for bot in ("ann", "bob"))
        assert sum(mark.endswith(f", {fate}") for mark in marks) == counted > 0
