"""Banning an owner, renaming a bot, and the site's details."""

import pytest

from arena.errors import AlreadyExists, InvalidInput, Refused, Unauthenticated
from arena.service import bots, leagues, site
from arena.service.access import identify
from arena.service.people import bans, owners, tokens
from arena.service.tasks import Task
from arena.store.upload_folder import UploadFolder
from arena.v1.owners_pb2 import Holder
from arena.v1.site_pb2 import Site
from tests.service.classroom import Classroom
from tests.service.stage import upload
from tests.store.keys import lost_keys


@pytest.fixture
async def held(stage, store):
    """The tokens of the owner Ada, of her uploaded bot `a`, and of one that she has retired."""
    _, token = await owners.create(store, "Ada")
    owner = (await identify(store, token)).owner
    made = [await bots.register(store, name, owner=owner) for name in ("a", "old")]
    stage.ids["a"] = (await store.bots.named("a")).id
    await upload(store, stage.ids["a"])
    await store.uploads.retire((await store.bots.named("old")).id)
    return [token, *(each.token for each in made)]


async def in_play(store):
    return (await leagues.show(store, "main")).entrants, await store.uploads.current()


async def test_a_ban_refuses_every_token_and_lifting_it_gives_everything_back(store, held):
    before = await in_play(store), await store.bots.all()
    for _ in range(2):
        for _ in range(2):
            assert (await bans.ban(store, "ada")).bots == ["a"]
        assert (await in_play(store), await store.tokens.refused(held)) == (([], {}), held)
        for token in held:
            with pytest.raises(Unauthenticated, match="has banned"):
                await identify(store, token)
        with pytest.raises(Refused, match="is banned"):
            await bots.register(store, "new", owner=before[1][0].owner)

        await bans.unban(store, "Ada")
        assert (await in_play(store), await store.bots.all()) == before
        assert all([await identify(store, token) for token in held])
    with pytest.raises(Refused, match="not banned"):
        await bans.unban(store, "Ada")


async def test_a_banned_bot_loses_its_fixtures_and_holds_no_season_up(stage, store, held):
    await stage.season("ab")
    await bans.ban(store, "Ada")
    await stage.runner()
    await stage.connect("b")
    await stage.work()
    await stage.work(Task.RATE)
    report = await stage.show()
    assert (await stage.leases(), report["played"]) == ([], report["fixtures"])
    assert report["standings"][0]["bot"] == "b"


async def test_a_teams_ban_holds_for_each_of_its_people_and_for_nobody_else(stage, store, tmp_path):
    room = await Classroom(stage, tmp_path, "ai").open(Ada="Red", Bo="Red", Cy="")
    bot, everyone = await room.bot("Ada"), list(room.tokens.values())
    await bans.ban(store, name := await store.owners.name(bot.owner))
    await room.enrol(Ada="Red", Bo="Red", Cy="")
    assert await store.tokens.refused(everyone) == everyone[:2]
    with pytest.raises(Unauthenticated, match="has banned"):
        await room.caller("Bo")
    work = await room.assign()
    await bans.unban(store, name)
    assert await store.tokens.refused(everyone) == []
    assert bot.id in await store.leagues.entrants(await store.leagues.get(work.league))


async def test_a_student_of_the_default_course_misses_no_assignment(stage, store, tmp_path):
    room = Classroom(stage, tmp_path, "")
    await room.enrol(Ada="")
    bot = await room.bot("Ada")
    await bans.ban(store, name := await store.owners.name(bot.owner))
    practice = await store.leagues.get((await room.assign()).league)
    await bans.unban(store, name)
    assert bot.id in await store.leagues.entrants(practice)

    await store.uploads.retire(bot.id)
    await bots.register(store, "second", owner=bot.owner)
    assert (await store.bots.named("second")).id in await store.leagues.entrants(practice)


async def test_a_backup_keeps_a_ban_the_labels_of_tokens_and_the_site(
    store, held, redis_server, tmp_path
):
    ada = await identify(store, held[0])
    await tokens.create(store, ada, Holder(), held[0], "laptop")
    details = await site.update(store, Site(title="Spring"))
    labels = await store.tokens.held_by(ada)
    await bans.ban(store, "Ada")
    folder = UploadFolder(tmp_path)
    assert await lost_keys(store, redis_server.client, folder, tmp_path / "a.zip") == []
    assert (await site.show(store), await store.tokens.held_by(ada)) == (details, labels)
    assert await store.tokens.refused(held) == held
    await bans.unban(store, "Ada")
    assert (await in_play(store))[0] == ["a"]


async def test_a_renamed_bot_keeps_its_token_and_frees_its_name(store, held):
    assert await bots.rename(store, "a", " A ") == "A"
    await bots.rename(store, "a", "b")
    assert (await identify(store, held[1])).bot == (await store.bots.named("B")).id
    await bots.register(store, "a")
    with pytest.raises(AlreadyExists):
        await bots.rename(store, "b", "OLD")


async def test_no_bot_that_the_arena_finds_by_name_is_renamed(stage, store, tmp_path):
    await stage.register(["greedy", "plain"])
    await (await Classroom(stage, tmp_path, "ai").open(Ada="")).assign()
    for old, new in [("greedy", "x"), ("plain", "random"), ("ai-work-easy", "x")]:
        with pytest.raises(Refused):
            await bots.rename(store, old, new)


@pytest.mark.parametrize(
    ("field", "typed", "kept"),
    [
        ("announcement", " One\xa0two\r\n\r\nthree\t4\n", "One two\n\nthree 4"),
        ("address", "HTTPS://Arena.Example.org:8443/", "https://arena.example.org:8443"),
        ("title", " ", "Pinochle Arena"),
    ],
)
async def test_the_sites_details_are_tidied(store, field, typed, kept):
    assert getattr(await site.update(store, Site(**{field: typed})), field) == kept


@pytest.mark.parametrize(
    "change",
    [
        {"title": "x" * 61},
        {"install": "pip install a\nrm b"},
        {"contact": "\x1b[2J"},
        {"address": "javascript:alert(1)"},
        {"address": "https://example.org/arena"},
    ],
)
async def test_one_bad_detail_is_named_and_changes_nothing(store, change):
    with pytest.raises(InvalidInput, match=f"site's {next(iter(change))}"):
        await site.update(store, Site(description="new", **change))
    assert not (await site.show(store)).description
