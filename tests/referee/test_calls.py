"""Every RPC, found from the descriptors, against every kind of caller and against odd requests."""

from functools import cached_property
from hashlib import sha256
from importlib import import_module
from itertools import count
from pkgutil import iter_modules
from types import SimpleNamespace

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from arena import v1
from arena.rules import GAMES
from arena.wire.channels import CHANNEL_OPTIONS
from arena.wire.terms import rules_to_wire
from tests.files.uploads.samples import BOT, zipped
from tests.harness import Service
from tests.referee.raw_bot import Club, bearer, silent
from tests.referee.stand_in_runner import StandInRunner, give_upload, on_store

METHODS = {
    method.name: method
    for module in iter_modules(v1.__path__)
    if module.name.endswith("_pb2")
    for service in import_module(f"arena.v1.{module.name}").DESCRIPTOR.services_by_name.values()
    for method in service.methods
}

OK, WHO, NO = StatusCode.OK, StatusCode.UNAUTHENTICATED, StatusCode.PERMISSION_DENIED
CALLERS = (
    *("no token", "a wrong token", "a revoked token", "the bot's ticket"),
    *("another bot", "the bot", "another owner", "the owner", "the organiser"),
)
# fmt: off
#              none wrong revoked ticket  other bot, bot  other owner, owner  organiser
ANYONE =      (OK,  WHO,  WHO,    OK,     OK,        OK,  OK,          OK,    OK)
ANY_HOLDER =  (WHO, WHO,  WHO,    NO,     OK,        OK,  OK,          OK,    OK)
PLAYERS =     (WHO, WHO,  WHO,    OK,     OK,        NO,  NO,          NO,    NO)
MANAGERS =    (WHO, WHO,  WHO,    NO,     NO,        OK,  NO,          OK,    OK)
ANY_OWNER =   (WHO, WHO,  WHO,    NO,     NO,        NO,  OK,          OK,    OK)
THAT_OWNER =  (WHO, WHO,  WHO,    NO,     NO,        NO,  NO,          OK,    OK)
ORGANISER =   (WHO, WHO,  WHO,    NO,     NO,        NO,  NO,          NO,    OK)
# fmt: on

ARCHIVE = zipped({"bot.py": BOT})
_numbers = count(1)


def new_name():
    return f"name {next(_numbers)}"


def submission(bot):
    return [{"header": {"bot": bot, "size": len(ARCHIVE)}}, {"chunk": ARCHIVE}]


# Who may make each call, and a sound request. "The bot" is uploaded, so its ticket plays for it.
ROWS = {
    "Play": (PLAYERS, lambda _: {"hello": {}}),
    "RegisterBot": (ANY_OWNER, lambda _: {"name": new_name()}),
    "RegisterBot for an owner": (ORGANISER, lambda c: {"name": new_name(), "owner": c.owner}),
    "ListBots": (ANYONE, lambda _: {}),
    "CreateLeague": (ORGANISER, lambda _: {"name": new_name()}),
    "GetLeague": (ANYONE, lambda _: {}),
    "ListLeagues": (ANYONE, lambda _: {}),
    "UpdateLeague": (ORGANISER, lambda c: {"name": c.season, "settings": {"move_ms": 5000}}),
    "JoinLeague": (MANAGERS, lambda c: {"league": c.season, "bots": [c.bot]}),
    "LeaveLeague": (MANAGERS, lambda c: {"league": c.season, "bots": [c.bot]}),
    "GetLadder": (ANYONE, lambda _: {}),
    "RebuildLadders": (ORGANISER, lambda _: {}),
    "CreateSeason": (ORGANISER, lambda c: {"name": new_name(), "bots": [c.bot, c.other]}),
    "GetSeason": (ANYONE, lambda c: {"name": c.season}),
    "ListSeasons": (ANYONE, lambda _: {}),
    "GetMatch": (ANYONE, lambda c: {"id": c.match}),
    "ListMatches": (ANYONE, lambda c: {"season": c.season}),
    "GetRecord": (ANYONE, lambda c: {"id": c.match}),
    "GetStatus": (ORGANISER, lambda _: {}),
    "SubmitBot": (MANAGERS, lambda c: submission(c.bot)),
    "SubmitBot with a new name": (ANY_OWNER, lambda _: submission(new_name())),
    "GetVersion": (MANAGERS, lambda c: {"bot": c.bot, "version": c.version}),
    "ListVersions": (MANAGERS, lambda c: {"bot": c.bot}),
    "GetLogs": (MANAGERS, lambda c: {"bot": c.bot}),
    "RollBack": (MANAGERS, lambda c: {"bot": c.bot, "version": c.version}),
    "RetireBot": (MANAGERS, lambda c: {"bot": c.bot}),
    "GetRuntime": (ANYONE, lambda _: {}),
    "CreateOwner": (ORGANISER, lambda _: {"name": new_name()}),
    "SignUp": (ANYONE, lambda c: {"name": new_name(), "code": c.code}),
    "ListOwners": (ORGANISER, lambda _: {}),
    "UpdateOwner": (ORGANISER, lambda c: {"name": c.owner, "quota": 9}),
    "GetRegistration": (ANYONE, lambda _: {}),
    "UpdateRegistration": (ORGANISER, lambda _: {"quota": 9}),
    "GetCaller": (ANY_HOLDER, lambda _: {}),
    "CreateToken": (ANY_HOLDER, lambda _: {}),
    "CreateToken for a bot": (MANAGERS, lambda c: {"holder": {"bot": c.bot}}),
    "CreateToken for an owner": (THAT_OWNER, lambda c: {"holder": {"owner": c.owner}}),
    "CreateToken for the organiser": (ORGANISER, lambda _: {"holder": {"organiser": True}}),
    "RevokeTokens": (MANAGERS, lambda c: {"holder": {"bot": c.bot}}),
    "RevokeTokens of an owner": (THAT_OWNER, lambda c: {"holder": {"owner": c.owner}}),
    "RevokeTokens of the organiser": (
        ORGANISER,
        lambda c: {"holder": {"organiser": True}, "keep": c.tokens["the organiser"]},
    ),
    "ListActions": (ORGANISER, lambda _: {}),
}


async def fail_waiting_trials(store):
    while upload := await store.uploads.claim_trial("stand-in"):
        await store.uploads.finish_trial("stand-in", upload, failure="no", output="", games=())


class Cast:
    """Two owners with a bot each, and every kind of token."""

    def __init__(self, world):
        self._world, self._service, client = world, world.service, world.service.client
        self.season, self.match, self.code = world.season, world.match, world.code
        self.owner, stranger, self.bot, self.other = (new_name() for _ in range(4))
        self.tokens = {
            "no token": "",
            "a wrong token": "arena_wrong",
            "a revoked token": client.add_owner(self.owner).token,
            "the owner": client.create_token(owner=self.owner).token,
            "another owner": client.add_owner(stranger).token,
            "the bot": client.register(self.bot, owner=self.owner).token,
            "another bot": client.register(self.other, owner=stranger).token,
            "the organiser": self._service.token,
        }
        client.revoke_tokens(owner=self.owner, keep=self.tokens["the owner"])
        on_store(self._service, fail_waiting_trials)
        self.version = give_upload(self._service, self.bot).label

    def token(self, caller):
        return self._ticket if caller == "the bot's ticket" else self.tokens[caller]

    @cached_property
    def _ticket(self):
        """Its match waits for a move, and so keeps its lease, for as long as the tests run."""
        world, bots = self._world, [SimpleNamespace(name=self.bot), self._world.uploaded]
        world.club.season(*bots, move_time=3600)
        id = on_store(self._service, lambda store: store.bots.named(self.bot)).id
        while id not in (assignment := world.runner.next_match()).uploads:
            pass
        seats = [world.runner.seat(assignment, bot, silent).connect() for bot in bots]
        return seats[0].token


class World:
    """A match that has been played, a runner, and a way to call anything."""

    def __init__(self, club):
        self.club, self.service, bot = club, club.service, club.bot()
        self.season = club.season(bot, club.bot())
        self.match = club.match(self.season).id
        self.code = club.client.set_registration("invitation", quota=9).code
        self.uploaded = club.register()
        give_upload(self.service, self.uploaded.name)
        self.runner = club.enter_context(StandInRunner(self.service, slots=200))
        self.channel = club.enter_context(grpc.insecure_channel(bot.address, CHANNEL_OPTIONS))
        self.cast = Cast(self)

    def call(self, name, fields, metadata):
        method = METHODS[name]
        requests = [
            GetMessageClass(method.input_type)(**each).SerializeToString()
            for each in (fields if isinstance(fields, list) else [fields])
        ]
        rpc = self.channel.stream_stream(f"/{method.containing_service.full_name}/{name}")
        call = rpc(iter(requests), metadata=metadata, timeout=60)
        try:
            list(call)
        except grpc.RpcError:
            assert call.details()
            assert len(call.details()) <= 500
            assert "\n" not in call.details()
        return call.code(), call.details()

    def call_as(self, caller, name, fields):
        return self.call(name, fields, bearer(self.cast.token(caller)))

    def sound(self, row):
        return ROWS[row][1](self.cast)

    def last_action(self):
        return next(self.service.client.actions(page_size=1))


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("calls")) as service, Club(service) as club:
        yield World(club)


def test_every_call_has_a_row():
    assert {row.split()[0] for row in ROWS} == METHODS.keys() <= ROWS.keys()


@pytest.mark.parametrize("row", ROWS)
def test_each_call_is_open_to_its_own_callers_and_logged_if_it_is_the_organisers_change(world, row):
    name, codes = row.split()[0], {}
    changes = not name.startswith(("Get", "List", "Play"))
    for caller in CALLERS:
        world.cast.token(caller)
        before = world.last_action().number
        codes[caller], _ = world.call_as(caller, name, world.sound(row))
        action = world.last_action()
        logged = action.call if action.number > before else None
        assert logged == (name if changes and caller == "the organiser" else None)
        if codes[caller] == OK and name in ("Play", "RetireBot", "RevokeTokens"):
            world.cast = Cast(world)
    assert codes == dict(zip(CALLERS, ROWS[row][0], strict=True))


def test_a_token_without_its_scheme_is_refused_with_advice(world):
    metadata = [("authorization", world.service.token)]
    assert world.call("GetStatus", {}, metadata) == (
        WHO,
        "send the token as `authorization: Bearer TOKEN`",
    )


def test_tokens_are_stored_only_hashed_and_never_logged(world):
    tokens = [Cast(world).token(caller) for caller in CALLERS[2:]]
    files = [path for path in world.service.folder.rglob("*") if path.is_file()]
    written = b"".join(path.read_bytes() for path in files)
    assert world.code.replace("-", "").encode() not in written.replace(b"-", b"")
    for token in map(str.encode, tokens):
        assert sha256(token).hexdigest().encode() in written
        assert token.partition(b"_")[2] not in written


def text_fields():
    for name, method in METHODS.items():
        for field in method.input_type.fields:
            if field.type == field.TYPE_STRING:
                yield pytest.param(name, field, id=f"{name}.{field.name}")


@pytest.mark.parametrize(("name", "field"), list(text_fields()))
def test_a_huge_or_odd_text_is_refused_in_one_short_line(world, name, field):
    sound = world.sound(name)
    values = ["x" * 1_000_000, "\x00\n{*}", "1-" + "9" * 5000, "²-²", "1-99999999999"]
    if field.name == "name" and name.startswith(("Create", "Register", "SignUp")):
        del values[3:]
    refusals = {"code": [NO], "keep": [StatusCode.FAILED_PRECONDITION]}.get(
        field.name, [StatusCode.INVALID_ARGUMENT, StatusCode.NOT_FOUND]
    )
    if field.is_repeated:
        values = [[each] for each in values] + [[f"b{number}" for number in range(100_000)]]
    for value in values:
        code, details = world.call_as("the organiser", name, sound | {field.name: value})
        assert code in refusals, (value[:20], details)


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
    request = world.sound("CreateSeason") | {"name": "absurd", field: 2**32 - 1}
    code, details = world.call_as("the organiser", "CreateSeason", request)
    assert code == StatusCode.RESOURCE_EXHAUSTED
    assert "at most" in details
