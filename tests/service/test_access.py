"""The limits on owners, codes, tokens and the log, and the tokens that `arena up` keeps."""

import pytest

from arena import limits
from arena.errors import Forbidden, OverLimit, Unauthenticated
from arena.service import backup, bots
from arena.service.access import ORGANISER
from arena.service.people import actions, owners
from arena.service.setup import appoint_organiser
from arena.store import Caller
from arena.store.upload_folder import UploadFolder
from arena.v1.owners_pb2 import REGISTRATION_MODE_INVITATION, REGISTRATION_MODE_OPEN


@pytest.fixture
def limit(monkeypatch):
    def set_limit(name, value):
        monkeypatch.setenv(f"ARENA_MAX_{name.upper()}", str(value))
        limits.limits.cache_clear()

    yield set_limit
    limits.limits.cache_clear()


async def test_a_host_that_guesses_waits_out_the_minute_even_with_the_right_code(store, clock):
    code = await owners.set_registration(store, REGISTRATION_MODE_INVITATION, None)
    for n in range(10):
        with pytest.raises(Forbidden):
            await owners.sign_up(store, "ada", f"guess {n}", "rough")
    with pytest.raises(OverLimit, match="10 wrong codes a minute"):
        await owners.sign_up(store, "ada", code, "rough")
    for n in range(15):
        await owners.sign_up(store, f"student {n}", code, "classroom")
    clock.seconds += 60
    assert (await owners.sign_up(store, "ada", code, "rough"))[0].name == "ada"


async def test_open_sign_up_stops_at_its_limit_and_the_organiser_does_not(store, limit):
    limit("owners", 1)
    await owners.set_registration(store, REGISTRATION_MODE_OPEN, None)
    await owners.sign_up(store, "a", "", "host")
    with pytest.raises(OverLimit, match="limit of 1 owners"):
        await owners.sign_up(store, "b", "", "host")
    await owners.create(store, "b")
    assert [owner.name for owner in await owners.list_all(store)] == ["a", "b"]


async def test_an_owner_cannot_take_names_without_end_by_retiring(store, limit):
    limit("retired_bots", 2)
    await owners.create(store, "ada", quota=1)
    for name in "abc":
        await bots.register(store, name, owner="1")
        await store.uploads.retire((await store.bots.named(name)).id)
    with pytest.raises(OverLimit):
        await bots.register(store, "d", owner="1")


async def test_a_token_is_granted_only_within_the_limit_and_by_one_still_good(store, limit):
    limit("tokens", 2)
    await store.tokens.add("first", ORGANISER)
    for _ in range(2):  # A call may be repeated.
        await store.tokens.grant("second", ORGANISER, by="first")
    with pytest.raises(OverLimit):
        await store.tokens.grant("third", ORGANISER, by="first")
    await store.tokens.revoke([ORGANISER], keep="second")
    with pytest.raises(Unauthenticated):
        await store.tokens.grant("third", ORGANISER, by="first")
    assert await store.tokens.unknown(["first", "second", "third"]) == ["first", "third"]


@pytest.mark.parametrize("holder", [ORGANISER, Caller("bot", "1")])
async def test_a_kept_token_replaces_only_the_last_which_never_comes_back(store, holder):
    await store.tokens.add("elsewhere", holder)
    for token in ("first", "first", "second"):
        assert await store.tokens.keep(token, holder)
    assert not await store.tokens.keep("first", holder)
    assert await store.tokens.unknown(["elsewhere", "first", "second"]) == ["first"]
    await store.tokens.revoke([holder])
    assert not await store.tokens.keep("second", holder)


async def test_the_log_keeps_the_newest_actions_and_the_operators_too(store, limit, clock):
    limit("actions", 3)
    for _ in range(4):
        await appoint_organiser(store)
    with pytest.raises(KeyError):
        async with actions.logged(store, "Broken"):
            raise KeyError
    assert [(a.number, a.time, a.call, a.outcome) for a in await store.actions.before(None, 9)] == [
        (5, clock(), "Broken", "failed"),
        (4, clock(), "arena token organiser", "done"),
        (3, clock(), "arena token organiser", "done"),
    ]


async def test_a_restored_arena_has_its_owners_quotas_code_revocations_and_log(
    store, redis_server, tmp_path
):
    code = await owners.set_registration(store, REGISTRATION_MODE_INVITATION, 1)
    _, token = await owners.create(store, "ada")
    await bots.register(store, "hers", owner="1")
    revoked = await appoint_organiser(store)
    await store.tokens.revoke([ORGANISER])
    uploads = UploadFolder(str(tmp_path / "uploads"))
    await backup.back_up(store, uploads, tmp_path / "backup")
    redis_server.client.flushall()
    await backup.restore(store, uploads, tmp_path / "backup")

    with pytest.raises(OverLimit):
        await bots.register(store, "another", owner="1")
    await owners.sign_up(store, "bo", code, "host")
    assert [(o.name, o.bots) for o in await owners.list_all(store)] == [
        ("ada", ["hers"]),
        ("bo", []),
    ]
    assert await store.tokens.revoke([await store.tokens.caller(token)]) == 1
    assert not await store.tokens.keep(revoked, ORGANISER)
    await appoint_organiser(store)
    assert [action.number for action in await store.actions.before(None, 9)] == [2, 1]
