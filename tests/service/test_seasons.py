from collections import Counter
from itertools import permutations

import pytest

from arena.errors import AlreadyExists, InvalidInput, NotFound, OverLimit, Refused
from arena.league import schedule
from arena.limits import Limits
from arena.match import unseal
from arena.service import bots, leagues
from arena.service.access import ORGANISER
from arena.service.season import entrants, scheduling, seasons
from arena.service.tasks import Task
from arena.service.viewing import matches
from arena.store import LEASE_SECONDS, Store
from arena.store.database import Database, connect
from arena.v1 import seasons_pb2
from tests.service.stage import create_season


async def test_a_restart_in_mid_season_gives_the_same_pairings_each_counted_once(
    stage, redis_server, clock, monkeypatch
):
    monkeypatch.setattr(scheduling, "_PER_WRITE", 4)
    await stage.register("abcde")
    await create_season(stage.store, "spring", games=1)
    await stage.connect("abcde")
    await scheduling.write_fixtures(stage.store)
    await stage.work(Task.PLACE)
    done, broken_off = await stage.leases()
    await stage.finish(done)
    await stage.begin(broken_off)

    clock.seconds += 3600
    async with Store(Database(connect(redis_server.url), clock)) as stage.store:
        del stage.referees["r1"]
        await stage.connect("abcde", "r2")
        await stage.wait(LEASE_SECONDS)
        await stage.finish_all("r2")
        played = [(each.match, tuple(e.bot for e in each.entrants)) for each in await stage.log()]
        report = await seasons.show(stage.store, "spring")
        assert await stage.store.seasons.open() == []
    owed = enumerate(schedule("12345", 2, 1), 1)
    assert sorted(played) == sorted((f"1-{number}", seats) for number, (_, seats) in owed)
    assert (report.state, report.played) == (seasons_pb2.SEASON_STATE_FINISHED, 10)
    assert [line.won + line.drawn + line.lost for line in report.standings] == [4] * 5


@pytest.mark.long
@pytest.mark.parametrize("order", ["abcd", "dcba", "cadb"])
@pytest.mark.parametrize(
    ("game", "games", "slack"),
    [("partnership", 1, 1), ("partnership", None, 0), ("three-handed", None, 0)],
)
async def test_seats_and_first_deals_are_balanced_whatever_the_order_of_registration(
    stage, store, order, game, games, slack
):
    await stage.season(order, game=game, games=games)
    await stage.connect(order)
    await stage.finish_all()
    # The first dealer of every game is in the same seat, so whoever has the seats has the deals.
    seats = Counter()
    for result in await stage.log():
        record, _ = unseal(await matches.record(store, result.match))
        for each in record.games:
            seats.update((record.terms.players[p].name, seat) for seat, p in enumerate(each.lineup))
    for name in order:
        for one, other in permutations(range(record.terms.rules.seats), 2):
            assert seats[name, one] - seats[name, other] <= slack


@pytest.mark.parametrize(
    ("asked", "error", "words"),
    [
        ({"bots": ["ada", "nobody"]}, NotFound, "no bot named 'nobody'"),
        ({"bots": ["ada"]}, InvalidInput, "needs at least 2 bots, not 1"),
        ({"bots": ["ada", "ADA"]}, InvalidInput, "'ada' is named more than once"),
        ({"bots": ["ada", "left"]}, Refused, "'left' has not entered 'main'"),
        ({"bots": ["ada", "picky"]}, Refused, "'picky' does not play partnership"),
        ({"league": "mian"}, NotFound, "no league named 'mian'; did you mean 'main'"),
        ({"name": "TAKEN"}, AlreadyExists, "already a season named"),
        ({"name": " "}, InvalidInput, "cannot be empty"),
        ({"name": "x" * 41}, InvalidInput, "at most 40 characters"),
        ({"games": 0}, InvalidInput, "at least one game"),
        ({"cycles": 0}, InvalidInput, "cycles must be from 1"),
        ({"allowance": 0.999}, InvalidInput, "at least 1 s"),
        ({"games": 10_001}, OverLimit, "at most 10,000 games"),
        ({"cycles": 400_000, "bots": ["ada", "bob", "cy"]}, OverLimit, "not 1,200,000"),
    ],
)
async def test_a_bad_season_gets_one_line_and_nothing_is_written(
    stage, store, redis_server, asked, error, words
):
    await stage.register(["ada", "bob", "cy", "left"])
    await bots.register(store, "picky", ["two-handed"])
    await leagues.leave(store, ORGANISER, "main", ["left"])
    await create_season(store, "taken")
    writes = redis_server.client.info("persistence")["rdb_changes_since_last_save"]
    with pytest.raises(error, match=words) as refusal:
        await create_season(store, **{"name": "spring"} | asked)
    assert "\n" not in str(refusal.value)
    assert redis_server.client.info("persistence")["rdb_changes_since_last_save"] == writes


async def test_no_setting_allows_more_fixtures_than_the_queue_can_order(stage, store, monkeypatch):
    monkeypatch.setattr(entrants, "limits", lambda: Limits(fixtures=10**9))
    await stage.register("abcdefg")
    with pytest.raises(OverLimit, match="at most 16,777,215 fixtures"):
        await create_season(store, "spring", cycles=10**6)


async def test_a_seasons_matches_are_listed_in_pages(stage, store):
    await stage.season("abcd")
    first = await matches.list_some(store, "spring", 4)
    rest = await matches.list_some(store, "spring", 4, first.next_page_token)
    assert [match.id for match in (*first.matches, *rest.matches)] == [
        f"1-{n}" for n in range(1, 7)
    ]
    assert not rest.next_page_token


@pytest.mark.parametrize("token", ["x", "-1", "0", "1" * 10])
async def test_a_page_token_that_we_never_gave_is_refused(stage, store, token):
    await stage.season("ab")
    with pytest.raises(InvalidInput, match="not a page token"):
        await matches.list_some(store, "spring", 1, token)


@pytest.mark.parametrize("id", ["", "1", "1-2", "2-1", "01-1", "1-1:steps", "1-1\n", "*"])
async def test_an_unknown_match_is_not_found(stage, store, id):
    await stage.season("ab")
    with pytest.raises(NotFound, match="there is no match"):
        await matches.show(store, id)
