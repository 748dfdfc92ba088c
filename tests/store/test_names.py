import asyncio
import re

import pytest

from arena.errors import AlreadyExists, Forbidden, NotFound, Unauthenticated
from arena.rules import GAMES
from arena.service import access, bots, leagues
from arena.service.season import seasons

ODD = ["{a}", "a b", "x:1:tables", "бот", "机器人", "*", "'\"\\", "%s]]--", "1", "season"]


async def test_a_name_never_reaches_a_key_and_comes_back_as_it_was_given(stage, store, contents):
    await leagues.create(store, "{league}: 名", GAMES["two-handed"])
    await stage.season(ODD, "{季}: 1", games=1)
    await stage.connect(ODD, tables=9)
    await stage.finish_all()
    report = await seasons.show(store, "{季}: 1")
    assert (report.played, {line.bot for line in report.standings}) == (45, set(ODD))
    assert [
        key for key in contents() if not re.fullmatch(r"arena(:[a-z]+|:[-0-9]+|:r1)+", key)
    ] == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Ada", "aDA"),
        ("straße", "STRASSE"),
        ("café", "cafe\u0301"),
        ("bot1", "ｂｏｔ①"),
        ("a", " a "),
    ],
)
async def test_two_spellings_of_a_name_are_one_name(store, contents, first, second):
    await bots.register(store, first)
    before = contents()
    with pytest.raises(AlreadyExists, match="already a bot named"):
        await bots.register(store, second)
    assert contents() == before
    assert (await store.bots.named(second)).name == first


async def test_of_many_who_take_a_name_at_once_one_gets_it_and_the_rest_get_nothing(store, redis):
    replies = await asyncio.gather(
        *(bots.register(store, "ada") for _ in range(8)), return_exceptions=True
    )
    assert sum(isinstance(reply, AlreadyExists) for reply in replies) == 7
    assert (len(await store.bots.all()), redis.hlen("arena:tokens")) == (1, 1)
    assert (await leagues.show(store, "main")).entrants == ["ada"]


async def test_a_misspelt_name_gets_a_hint(store):
    await bots.register(store, "greedy")
    with pytest.raises(NotFound, match="no bot named 'gredy'; did you mean 'greedy'"):
        await store.bots.named("gredy")


async def test_a_token_is_stored_hashed_and_acts_for_its_bot_alone(store, contents):
    token = (await bots.register(store, "ada")).token
    await bots.register(store, "bob")
    assert token not in str(contents())
    caller = await access.identify(store, token)
    with pytest.raises(Forbidden, match="only the organiser"):
        access.require_organiser(caller)
    with pytest.raises(Forbidden, match="another bot"):
        await leagues.leave(store, caller, "main", ["ada", "bob"])
    assert (await leagues.leave(store, caller, "main", [])).entrants == ["bob"]
    with pytest.raises(Unauthenticated, match="does not know that token"):
        await access.identify(store, token + "x")
