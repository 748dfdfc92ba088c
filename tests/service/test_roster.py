"""Importing and erasing people, on a real Redis."""

import asyncio
import io

import pytest

from arena.errors import ArenaError, NotFound, Refused, Unavailable
from arena.files.uploads.archive import repack
from arena.service import bots
from arena.service.access import new_token
from arena.service.backup import back_up, restore
from arena.service.people import actions, owners, roster
from arena.service.people.aliases import alias, is_alias
from arena.service.people.erasure import erase
from arena.store.roster import Person
from arena.store.upload_folder import UploadFolder
from arena.v1.owners_pb2 import CreateOwnerRequest
from arena.v1.roster_pb2 import RosterRow
from tests.files.uploads.samples import BOT, zipped

ADA = {"name": "Ada Example", "email": "ada@example.org", "student_id": "00123", "team": "Red"}
BO = {"name": "Bo Sample", "email": "bo@example.org", "student_id": "00124", "team": "Red"}
CY = {"name": "Cy Specimen", "email": "cy@example.org", "team": "", "bot": "specimen-bot"}


@pytest.fixture
def folder(tmp_path):
    return UploadFolder(tmp_path / "uploads")


async def imported(store, *people):
    """Each person's token."""
    rows = [
        RosterRow(place=f"row {n}", token=new_token(), **each) for n, each in enumerate(people, 2)
    ]
    await roster.import_all(store, rows, "", "secret")
    return [row.token for row in rows]


async def bots_by_name(store):
    return {person.name: bot.name for person, bot in await roster.students(store)}


async def upload(store, folder, bot, mark):
    packed = repack(io.BytesIO(zipped({"bot.py": BOT + mark})), file := io.BytesIO())
    folder.put(packed.hash, file)
    await store.uploads.add((await store.bots.named(bot)).id, packed, 0)
    return packed.hash


def everything(redis_server):
    client = redis_server.client
    readers = {
        "string": client.get,
        "hash": client.hgetall,
        "set": lambda key: sorted(client.smembers(key)),
        "zset": lambda key: client.zrange(key, 0, -1),
        "list": lambda key: client.lrange(key, 0, -1),
        "stream": client.xrange,
    }
    return {key: readers[client.type(key)](key) for key in client.scan_iter()}


async def test_corrections_and_latecomers_add_nobody_twice(store):
    ada, *_ = await imported(store, ADA, BO, CY)
    before = await bots_by_name(store)
    assert before["Ada Example"] == before["Bo Sample"] != before["Cy Specimen"]
    await imported(
        store,
        ADA | {"name": "Ada M. Example", "student_id": "123"},
        BO | {"email": "b@example.org"},
        BO | {"email": "B@example.org"},
        CY | {"email": "c@example.org", "bot": "dix"},
    )
    await imported(store, {"name": "Cy Specimen", "email": "other@example.org"})
    listed = [(p.name, p.email, p.student_id, p.bot) for p in await roster.list_all(store)]
    assert listed[:3] == [
        ("Ada M. Example", "ada@example.org", "00123", before["Ada Example"]),
        ("Bo Sample", "b@example.org", "00124", before["Ada Example"]),
        ("Cy Specimen", "c@example.org", "", "dix"),
    ]
    assert [(name, is_alias(bot)) for name, *_, bot in listed[3:]] == [("Cy Specimen", True)]
    assert (await store.tokens.caller(ada)).owner == (await store.bots.named(listed[0][3])).owner


async def test_a_token_follows_its_person_to_another_team(store):
    ada, bo, cy = await imported(store, ADA, BO, CY)
    red = (await store.tokens.caller(ada)).owner
    await imported(store, BO | {"team": ""}, CY | {"team": "red.", "bot": ""})
    assert [(await store.tokens.caller(t)).owner == red for t in (ada, bo, cy)] == [1, 0, 1]
    assert (await store.bots.named("specimen-bot")).retired
    assert len(await store.leagues.entrants(await store.leagues.named("main"))) == 2


async def test_imports_at_once_add_each_person_once(store):
    await asyncio.gather(*(imported(store, ADA, BO, CY) for _ in range(4)))
    assert (len(await store.roster.all()), len(await store.bots.all())) == (3, 2)


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        (BO | {"name": ""}, "row 4 has no name"),
        (BO | {"email": "bo"}, "row 4: 'bo' is not one e-mail address"),
        (BO | {"student_id": "123"}, "row 4 has the same student id as row 2"),
        ({"name": "Bo"}, "row 4, 'Bo', has no e-mail address"),
        (BO | {"bot": "a,b"}, "row 4: a bot's name cannot hold a comma"),
        (BO | {"bot": "TAKEN"}, "row 4: somebody else has a bot .* leave it empty"),
        (BO | {"team": "", "bot": "specimen-bot"}, "row 4 names the same bot as row 3"),
    ],
)
async def test_one_bad_row_is_named_and_nothing_is_stored(store, redis_server, last, cause):
    await bots.register(store, "taken")
    before = everything(redis_server)
    with pytest.raises(ArenaError, match=cause):
        await imported(store, ADA, CY, last)
    assert everything(redis_server) == before


def test_an_alias_is_never_its_owners_name():
    first = alias("secret", "seed", (), [])
    namesake = Person("1", first.split("-")[1].title())
    assert namesake.name.lower() not in alias("secret", "seed", (), [namesake])
    assert alias("secret", "seed", {first}, []) != first != alias("other", "seed", (), [])


async def test_erasure_leaves_no_trace_but_spares_what_others_have(
    store, redis_server, folder, tmp_path
):
    _, cy = await imported(store, ADA | {"bot": "red"}, CY)
    bot = await store.bots.named("specimen-bot")
    assert await store.bots.name(bot.id) == "specimen-bot"
    await upload(store, folder, bot.name, b"# own")
    shared, _ = [await upload(store, folder, name, b"# starter") for name in (bot.name, "red")]
    await store.seat_logs.add(bot.id, "1-1", 1, 0, "by Specimen")
    for name in ("Specimen, Cy", "specimen-bot", "x " * 26 + "cy@example.org", "Ada Example"):
        async with actions.logged(store, "CreateOwner", CreateOwnerRequest(name=name)):
            pass

    report = await erase(store, folder, "CY@example.org")
    assert (report.uploads, report.actions) == (2, 3)
    assert report.retired == report.renamed == [await store.bots.name(bot.id)]
    left = str(everything(redis_server)).lower()
    assert ("specimen" in left, "cy@" in left, "'ada example" in left) == (False, False, True)
    assert [path.stem for path in (tmp_path / "uploads").iterdir()] == [shared]
    assert await store.tokens.caller(cy) is None
    await back_up(store, folder, tmp_path / "arena.zip")


async def test_a_team_keeps_its_bot_until_its_last_member_is_erased(store, folder):
    ada, bo = await imported(store, ADA | {"bot": "adas-example"}, BO)
    await upload(store, folder, "adas-example", b"")
    report = await erase(store, folder, "123")
    assert (report.uploads, report.retired, report.kept) == (0, [], report.renamed)
    assert await bots_by_name(store) == {"Bo Sample": report.kept[0]}
    assert (await store.tokens.caller(ada), bool(await store.tokens.caller(bo))) == (None, True)
    last = await erase(store, folder, "bo sample")
    assert (last.uploads, last.retired, last.renamed) == (1, report.kept, [])


async def test_an_owner_on_no_list_is_erased_even_at_the_second_try(store, folder, tmp_path):
    _, token = await owners.create(store, "Di Dummy")
    made = await bots.register(store, "nickname", owner="1")
    hash = await upload(store, folder, "nickname", b"")
    (tmp_path / "broken" / f"{hash}.zip").mkdir(parents=True)
    with pytest.raises(Unavailable, match="cannot remove the upload"):
        await erase(store, UploadFolder(tmp_path / "broken"), "di dummy")
    assert (await erase(store, folder, "di dummy")).uploads == 1
    assert await store.tokens.unknown([token, made.token]) == [token, made.token]
    assert await owners.list_all(store) == []
    with pytest.raises(NotFound):
        await store.bots.named("nickname")


async def test_a_name_that_two_people_have_erases_neither(store, folder):
    await imported(store, ADA, BO | {"name": ADA["name"]})
    with pytest.raises(Refused, match="2 people"):
        await erase(store, folder, ADA["name"])


async def test_people_and_their_tokens_are_restored(store, redis_server, folder, tmp_path):
    ada, *_ = await imported(store, ADA, BO)
    before = await roster.students(store), await store.tokens.caller(ada)
    await back_up(store, folder, tmp_path / "arena.zip")
    redis_server.client.flushall()
    await restore(store, folder, tmp_path / "arena.zip")
    await imported(store, CY)
    assert ((await roster.students(store))[:2], await store.tokens.caller(ada)) == before
