"""Every RPC, found from the descriptors, against every kind of caller and against odd requests."""

from hashlib import sha256
from importlib import import_module
from pkgutil import iter_modules

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from arena import v1
from arena.rules import GAMES
from arena.wire.channels import CHANNEL_OPTIONS
from arena.wire.terms import rules_to_wire
from tests.referee.raw_bot import Club, bearer

METHODS = {
    method.name: method
    for module in iter_modules(v1.__path__)
    if module.name.endswith("_pb2")
    for service in import_module(f"arena.v1.{module.name}").DESCRIPTOR.services_by_name.values()
    for method in service.methods
}

OK, WHO, NO = StatusCode.OK, StatusCode.UNAUTHENTICATED, StatusCode.PERMISSION_DENIED
CALLERS = ("no token", "a wrong token", "another bot", "the bot", "the organiser")
ANYONE = (OK, WHO, OK, OK, OK)
ANY_BOT = (WHO, WHO, OK, OK, NO)
THAT_BOT = (WHO, WHO, NO, OK, OK)
ORGANISER = (WHO, WHO, NO, NO, OK)


def rows(bot, other, season, match):
    """For each RPC, who may call it, and a sound request."""
    return {
        "Play": (ANY_BOT, {"hello": {}, "leaving": True}),
        "RegisterBot": (ORGANISER, {"name": "newcomer"}),
        "ListBots": (ANYONE, {}),
        "CreateLeague": (ORGANISER, {"name": "new league"}),
        "GetLeague": (ANYONE, {}),
        "ListLeagues": (ANYONE, {}),
        "UpdateLeague": (ORGANISER, {"name": season, "settings": {"move_ms": 5000}}),
        "JoinLeague": (THAT_BOT, {"league": season, "bots": [bot]}),
        "LeaveLeague": (THAT_BOT, {"league": season, "bots": [bot]}),
        "GetLadder": (ANYONE, {}),
        "RebuildLadders": (ORGANISER, {}),
        "CreateSeason": (ORGANISER, {"name": "new season", "bots": [bot, other]}),
        "GetSeason": (ANYONE, {"name": season}),
        "ListSeasons": (ANYONE, {}),
        "GetMatch": (ANYONE, {"id": match}),
        "ListMatches": (ANYONE, {"season": season}),
        "GetRecord": (ANYONE, {"id": match}),
        "GetStatus": (ORGANISER, {}),
    }


class World:
    """Two bots that have played a match, and a way to call anything."""

    def __init__(self, club):
        bot, other = club.bot(), club.bot()
        season = club.season(bot, other)
        self.rows = rows(bot.name, other.name, season, club.match(season).id)
        tokens = ("", "arena_wrong", other.token, bot.token, club.service.token)
        self.tokens = dict(zip(CALLERS, tokens, strict=True))
        self.channel = club.enter_context(grpc.insecure_channel(bot.address, CHANNEL_OPTIONS))

    def call(self, name, fields, metadata):
        method = METHODS[name]
        request = GetMessageClass(method.input_type)(**fields).SerializeToString()
        rpc = self.channel.stream_stream(f"/{method.containing_service.full_name}/{name}")
        call = rpc(iter([request]), metadata=metadata, timeout=60)
        try:
            list(call)
        except grpc.RpcError:
            assert call.details()
            assert len(call.details()) <= 500
            assert "\n" not in call.details()
        return call.code(), call.details()

    def call_as(self, caller, name, fields):
        return self.call(name, fields, bearer(self.tokens[caller]))


@pytest.fixture(scope="module")
def world(shared_service):
    with Club(shared_service) as club:
        yield World(club)


@pytest.mark.parametrize("name", METHODS)
def test_each_call_is_open_to_its_own_callers_and_no_others(world, name):
    expected, request = world.rows[name]
    codes = [world.call_as(caller, name, request)[0] for caller in CALLERS]
    assert dict(zip(CALLERS, codes, strict=True)) == dict(zip(CALLERS, expected, strict=True))


def test_a_token_without_its_scheme_is_refused_with_advice(world):
    metadata = [("authorization", world.tokens["the organiser"])]
    assert world.call("GetStatus", {}, metadata) == (
        WHO,
        "send the token as `authorization: Bearer TOKEN`",
    )


def test_tokens_are_stored_only_hashed_and_never_logged(world, shared_service):
    files = [path for path in shared_service.folder.rglob("*") if path.is_file()]
    written = b"".join(path.read_bytes() for path in files)
    for caller in CALLERS[2:]:
        token = world.tokens[caller].encode()
        assert sha256(token).hexdigest().encode() in written
        assert token.removeprefix(b"arena_") not in written


def text_fields():
    for name, method in METHODS.items():
        for field in method.input_type.fields:
            if field.type == field.TYPE_STRING:
                yield pytest.param(name, field, id=f"{name}.{field.name}")


@pytest.mark.parametrize(("name", "field"), list(text_fields()))
def test_a_huge_or_odd_text_is_refused_in_one_short_line(world, name, field):
    sound = world.rows[name][1]
    if "name" in sound and name.startswith(("Create", "Register")):
        sound = sound | {"name": "never made"}
    values = ["x" * 1_000_000, "\x00\n{*}", "1-" + "9" * 5000, "²-²", "1-99999999999"]
    if field.name == "name" and name.startswith(("Create", "Register")):
        del values[3:]
    if field.is_repeated:
        values = [[each] for each in values] + [[f"b{number}" for number in range(100_000)]]
    for value in values:
        code, details = world.call_as("the organiser", name, sound | {field.name: value})
        assert code in (StatusCode.INVALID_ARGUMENT, StatusCode.NOT_FOUND), (value[:20], details)


@pytest.mark.parametrize("caller", ["no token", "the bot"])
def test_only_the_organiser_may_send_a_long_request(world, caller):
    assert world.call_as(caller, "GetLeague", {"name": "x" * 5000}) == (
        StatusCode.RESOURCE_EXHAUSTED,
        "a request has at most 4,096 bytes, not 5,003",
    )


@pytest.mark.parametrize(
    "change",
    [
        *({name: 2**32 - 1} for name in ("seats", "sides", "copies", "max_bid", "max_deals")),
        {"seats": 0, "sides": 0},
        {"bid_step": 0},
        {"packets": [1] * 500_000},
        {"packets": [2**32 - 1]},
        {"heading": "x" * 1_000_000},
        {"name": "x" * 1_000_000},
        {"base": "x" * 1_000_000},
        {"meld_values": {"run": [150] * 300_000}},
    ],
    ids=lambda change: str(change)[:30],
)
def test_absurd_rules_are_refused(world, change):
    sound = rules_to_wire(GAMES["partnership"])
    rules = {field.name: value for field, value in sound.ListFields()} | change
    code, _ = world.call_as("the organiser", "CreateLeague", {"name": "absurd", "rules": rules})
    assert code == StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize("field", ["games", "cycles"])
def test_an_absurd_season_is_refused_by_a_stated_limit(world, field):
    request = world.rows["CreateSeason"][1] | {"name": "absurd", field: 2**32 - 1}
    code, details = world.call_as("the organiser", "CreateSeason", request)
    assert code == StatusCode.RESOURCE_EXHAUSTED
    assert "at most" in details
