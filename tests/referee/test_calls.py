"""Every RPC, found from the descriptors, against every kind of caller and against odd requests."""

import re
from datetime import UTC, datetime
from functools import cached_property
from hashlib import sha256
from importlib import import_module
from itertools import count, product
from pkgutil import iter_modules
from types import SimpleNamespace

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from arena import v1
from arena.rules import GAMES
from arena.service.access import new_token
from arena.v1.roster_pb2 import RosterRow
from arena.wire.terms import rules_to_wire
from tests.files.uploads.samples import BOT, zipped
from tests.harness import Service
from tests.referee.raw_bot import Club, bearer, channel_to, silent
from tests.referee.stand_in_runner import StandInRunner, give_upload, on_store
from tests.waiting import PATIENCE

METHODS = {
    method.name: method
    for module in iter_modules(v1.__path__)
    if module.name.endswith("_pb2")
    for service in import_module(f"arena.v1.{module.name}").DESCRIPTOR.services_by_name.values()
    for method in service.methods
}

GONE = StatusCode.NOT_FOUND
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
STUDENTS =    (WHO, WHO,  WHO,    NO,     NO,        NO,  NO,          NO,    NO)
THE_COURSE =  (WHO, WHO,  WHO,    NO,     GONE,      GONE, GONE,       GONE,  OK)
# fmt: on

ARCHIVE = zipped({"bot.py": BOT})
DEADLINE = datetime(2999, 1, 1, tzinfo=UTC)
READS = ("Get", "List")
_numbers = count(1)


def new_name():
    return f"name {next(_numbers)}"


def submission(bot):
    return [{"header": {"bot": bot, "size": len(ARCHIVE)}}, {"chunk": ARCHIVE}]


def class_list():
    return {"part": {"total": 1, "rows": [{"name": new_name(), "token": new_token()}]}}


def assignment(course, name):
    baseline = {"name": "mine", "steps": [{"percent": 50, "points": 1}]}
    return {"name": name, "course": course, "settings": {"deadline": 1, "baselines": [baseline]}}


PAST = {"assignment": {"name": "past"}}


def season(cast):
    return {"name": new_name(), "bots": [cast.bot, cast.other]}


# Who may make each call, and a sound request. "The bot" is uploaded, so its ticket plays for it.
ROWS = {
    "Play": (PLAYERS, lambda _: {"hello": {}}),
    "RegisterBot": (ANY_OWNER, lambda _: {"name": new_name()}),
    "RegisterBot for an owner": (ORGANISER, lambda c: {"name": new_name(), "owner": c.owner}),
    "ListBots": (ANYONE, lambda _: {}),
    "RenameBot": (ORGANISER, lambda c: {"bot": c.another_bot(), "name": new_name()}),
    "GetSite": (ANYONE, lambda _: {}),
    "UpdateSite": (ORGANISER, lambda _: {"site": {"title": new_name()}}),
    "CreateLeague": (ORGANISER, lambda _: {"name": new_name()}),
    "GetLeague": (ANYONE, lambda _: {}),
    "ListLeagues": (ANYONE, lambda _: {}),
    "UpdateLeague": (ORGANISER, lambda c: {"name": c.season, "settings": {"move_ms": 5000}}),
    "JoinLeague": (MANAGERS, lambda c: {"league": c.season, "bots": [c.bot]}),
    "LeaveLeague": (MANAGERS, lambda c: {"league": c.season, "bots": [c.bot]}),
    "GetLadder": (ANYONE, lambda _: {}),
    "ListVersionRatings": (ANYONE, lambda c: {"bot": c.bot}),
    "RebuildLadders": (ORGANISER, lambda _: {}),
    "CreateSeason": (ORGANISER, season),
    "GetSeasonPlan": (ORGANISER, lambda c: {"season": season(c)}),
    "GetSeason": (ANYONE, lambda c: {"name": c.season}),
    "ListSeasons": (ANYONE, lambda _: {}),
    "PauseSeason": (ORGANISER, lambda c: {"name": c.scheduled}),
    "ResumeSeason": (ORGANISER, lambda c: {"name": c.scheduled}),
    "CancelSeason": (ORGANISER, lambda c: {"name": c.doomed}),
    "WithdrawBot": (ORGANISER, lambda c: {"name": c.scheduled, "bot": c.bot, "reason": "ill"}),
    "ExtendDeadline": (
        ORGANISER,
        lambda c: {"name": c.scheduled, "bot": c.other, "deadline": DEADLINE.timestamp() + 1},
    ),
    "GetResults": (ANYONE, lambda c: {"season": c.season}),
    "GetGrades": (ORGANISER, lambda c: {"season": c.season}),
    "GetSources": (ORGANISER, lambda c: {"season": c.season}),
    "GetSources of an assignment": (ORGANISER, lambda _: PAST),
    "CheckForCopies": (ORGANISER, lambda _: PAST),
    "GetCopies": (ORGANISER, lambda _: PAST),
    "GetArchive": (ANY_HOLDER, lambda c: {"season": c.season}),
    "GetMatch": (ANYONE, lambda c: {"id": c.match}),
    "ListMatches": (ANYONE, lambda c: {"season": c.season}),
    "ListMatches of a league": (ANYONE, lambda _: {}),
    "CreateChallenge": (MANAGERS, lambda c: {"bot": c.bot, "opponents": [c.rival]}),
    "GetAvailability": (MANAGERS, lambda c: {"bot": c.bot}),
    "GetRecord": (ANYONE, lambda c: {"id": c.match}),
    "VoidMatch": (ORGANISER, lambda c: {"id": c.disputed, "reason": "a power cut"}),
    "ReplayMatch": (ORGANISER, lambda c: {"id": c.disputed, "reason": "a power cut"}),
    "GetStatus": (ORGANISER, lambda _: {}),
    "SubmitBot": (MANAGERS, lambda c: submission(c.bot)),
    "SubmitBot with a new name": (ANY_OWNER, lambda _: submission(new_name())),
    "GetVersion": (MANAGERS, lambda c: {"bot": c.bot, "version": c.version}),
    "ListVersions": (MANAGERS, lambda c: {"bot": c.bot}),
    "GetLogs": (MANAGERS, lambda c: {"bot": c.bot}),
    "RollBack": (MANAGERS, lambda c: {"bot": c.bot, "version": c.version}),
    "AllowPractice": (MANAGERS, lambda c: {"bot": c.bot, "allowed": True}),
    "RetireBot": (MANAGERS, lambda c: {"bot": c.bot}),
    "GetRuntime": (ANYONE, lambda _: {}),
    "CreateOwner": (ORGANISER, lambda _: {"name": new_name()}),
    "SignUp": (ANYONE, lambda c: {"name": new_name(), "code": c.code}),
    "ListOwners": (ORGANISER, lambda _: {}),
    "UpdateOwner": (ORGANISER, lambda c: {"name": c.owner, "quota": 9}),
    "BanOwner": (ORGANISER, lambda c: {"name": c.outcast()}),
    "UnbanOwner": (ORGANISER, lambda c: {"name": c.outcast()}),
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
    "GetRosterPlan": (ORGANISER, lambda _: class_list()),
    "ImportRoster": (ORGANISER, lambda _: class_list()),
    "ListPeople": (ORGANISER, lambda _: {}),
    "ErasePerson": (ORGANISER, lambda c: {"who": c.leaver}),
    "DropPerson": (ORGANISER, lambda c: {"who": "Drop Out", "course": c.course}),
    "CorrectTeam": (ORGANISER, lambda c: {"who": "A Student", "course": c.course, "at": "past"}),
    "CreateCourse": (ORGANISER, lambda _: {"name": new_name()}),
    "ListCourses": (ORGANISER, lambda _: {}),
    "UpdateCourse": (ORGANISER, lambda c: {"course": c.course, "team_size": 2}),
    "RegroupCourse": (ORGANISER, lambda c: {"course": c.course}),
    "EraseCourse": (ORGANISER, lambda c: {"course": c.old_course}),
    "AddAssistant": (ORGANISER, lambda c: {"course": c.course, "name": "a stand-in"}),
    "RemoveAssistant": (ORGANISER, lambda c: {"course": c.course, "name": "a leaver"}),
    "GetTeam": (STUDENTS, lambda _: {}),
    "JoinTeam": (STUDENTS, lambda c: {"code": c.team_code()}),
    "LeaveTeam": (STUDENTS, lambda _: {}),
    "CreateAssignment": (ORGANISER, lambda c: assignment(c.course, new_name())),
    "GetAssignment": (THE_COURSE, lambda _: PAST),
    "ListAssignments": (ANY_HOLDER, lambda _: {}),
    "UpdateAssignment": (ORGANISER, lambda _: PAST | {"settings": {"late_days": 1}}),
    "ExtendAssignment": (ORGANISER, lambda _: PAST | {"who": "A Student", "deadline": 86_401}),
    "WithdrawFromAssignment": (ORGANISER, lambda _: PAST | {"who": "A Student", "reason": "no"}),
    "GetMarks": (THE_COURSE, lambda _: PAST),
}


async def fail_waiting_trials(store):
    while upload := await store.trials.claim("stand-in"):
        await store.trials.finish("stand-in", upload, failure="no", output="", games=())


class Cast:
    """Two owners with a bot each, and every kind of token."""

    def __init__(self, world):
        self._world, self._service, client = world, world.service, world.service.client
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

    def __getattr__(self, name):
        return getattr(self._world, name)

    def token(self, caller):
        return self._ticket if caller == "the bot's ticket" else self.tokens[caller]

    @cached_property
    def rival(self):
        name = self._service.client.register(new_name()).name
        give_upload(self._service, name)
        return name

    @cached_property
    def _ticket(self):
        """Its match waits for a move, and so keeps its lease, for as long as the tests run."""
        world, bots = self._world, [SimpleNamespace(name=self.bot), self._world.uploaded]
        season = world.club.season(*bots, move_time=3600)
        id = on_store(self._service, lambda store: store.bots.named(self.bot)).id
        while id not in (assignment := world.runner.next_match()).uploads:
            pass
        seats = [world.runner.seat(assignment, bot, silent).connect() for bot in bots]
        # Or else, once its streams are lost, it would fail until it had to be played alone.
        self._service.client.cancel_season(season)
        return seats[0].token


class World:
    """Seasons in each state, one of them private, a runner, and a way to call anything."""

    def __init__(self, club):
        self.club, self.service, bot = club, club.service, club.bot()
        other, self.recluse = club.bot(), club.bot()
        self.season, disputed = club.season(bot, other), club.season(bot, other)
        self.private = club.season(bot, self.recluse, private=True)
        self.match, self.disputed, self.private_match = (
            club.match(each).id for each in (self.season, disputed, self.private)
        )
        club.client.leave_league("main", [self.recluse.name])
        self.scheduled, self.doomed = (
            club.client.create_season(new_name(), deadline=DEADLINE).name for _ in range(2)
        )
        self.leaver = club.client.add_owner("somebody who leaves").owner.name
        self.code = club.client.set_registration("invitation", quota=9).code
        self.uploaded = club.register()
        give_upload(self.service, self.uploaded.name)
        self.runner = club.enter_context(StandInRunner(self.service, slots=200))
        self.channel = club.enter_context(channel_to(bot.address))
        self.cast = Cast(self)
        self._make_courses()
        challenge = {"league": self.private, "opponents": [bot.name], "games": 1}
        _, said = self.call("CreateChallenge", challenge, bearer(self.recluse.token))
        self.private_challenge = re.search(r'id: "(.*)"', said)[1]

    def _make_courses(self):
        def do(name, /, **fields):
            code, said = self.call_as("the organiser", name, fields)
            assert code == OK, said
            return said

        def assistant(course, name):
            return re.search(r"arena_[\w-]+", do("AddAssistant", course=course, name=name))[0]

        self.course, self.old_course, elsewhere = new_name(), new_name(), new_name()
        for course in (self.course, self.old_course, elsewhere):
            do("CreateCourse", name=course, team_size=2)
        rows = [
            {"name": name, "token": new_token()} for name in ("A Student", "Drop Out", "A Mate")
        ]
        do("ImportRoster", part={"course": self.course, "total": len(rows), "rows": rows})
        do("CreateAssignment", **assignment(self.course, "past"))
        assistant(self.course, "a leaver")
        self._mate = rows[2]["token"]
        self.class_tokens = {
            "a student": rows[0]["token"],
            "the assistant": assistant(self.course, "an assistant"),
            "another course's assistant": assistant(elsewhere, "an assistant"),
        }

    def another_bot(self):
        return self.service.client.register(new_name()).name

    def outcast(self):
        return self.service.client.ban(self.service.client.add_owner(new_name()).owner.name).name

    def team_code(self):
        return re.search(r'code: "(.*)"', self.call("GetTeam", {}, bearer(self._mate))[1])[1]

    def call(self, name, fields, metadata):
        """Its code, and the text of its refusal or else of its replies."""
        method = METHODS[name]
        requests = [
            GetMessageClass(method.input_type)(**each).SerializeToString()
            for each in (fields if isinstance(fields, list) else [fields])
        ]
        path = f"/{method.containing_service.full_name}/{name}"
        if len(requests) == 1:  # The same on the wire, and it needs no thread.
            call = self.channel.unary_stream(path)(*requests, metadata=metadata, timeout=PATIENCE)
        else:
            call = self.channel.stream_stream(path)(
                iter(requests), metadata=metadata, timeout=PATIENCE
            )
        try:
            replies = map(GetMessageClass(method.output_type).FromString, list(call))
        except grpc.RpcError:
            assert call.details()
            assert len(call.details()) <= 500
            assert "\n" not in call.details()
            return call.code(), call.details()
        return call.code(), "".join(map(str, replies))

    def call_as(self, caller, name, fields):
        return self.call(name, fields, bearer(self.cast.token(caller)))

    def sound(self, row):
        return ROWS[row][1](self.cast)

    def actions_logged(self):
        return self.service.redis.client.get("arena:actions:count")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    env = {"ARENA_MAX_CALLS_PER_SECOND": 100_000}  # A quick machine would meet the usual limit.
    with (
        Service(tmp_path_factory.mktemp("calls"), env=env, fits=False) as service,
        Club(service) as club,
    ):
        yield World(club)


def test_every_call_has_a_row():
    assert {row.split()[0] for row in ROWS} == METHODS.keys() <= ROWS.keys()


@pytest.mark.parametrize("row", ROWS)
def test_each_call_is_open_to_its_own_callers_and_logged_if_it_is_the_organisers_change(world, row):
    name, codes = row.split()[0], {}
    changes = not name.startswith((*READS, "Play"))
    for caller in CALLERS:
        world.cast.token(caller)
        request = world.sound(row)
        before = world.actions_logged()
        codes[caller], _ = world.call_as(caller, name, request)
        assert (world.actions_logged() != before) == (changes and caller == "the organiser")
        if changes and caller == "the organiser":
            assert next(world.service.client.actions(page_size=1)).call == name
        if codes[caller] == OK and name in ("Play", "RetireBot", "RevokeTokens", "CreateChallenge"):
            world.cast = Cast(world)
    assert codes == dict(zip(CALLERS, ROWS[row][0], strict=True))


OWN_COURSE = {
    *("CreateLeague", "GetRosterPlan", "ImportRoster", "ListPeople", "ListCourses"),
}
"""An assistant's call that names no course is about their own."""
ASSISTANTS = {
    *("GetSources of an assignment", "CheckForCopies", "GetCopies"),
    *("DropPerson", "CorrectTeam", "UpdateCourse", "RegroupCourse", "CreateAssignment"),
    *(
        "GetAssignment",
        "UpdateAssignment",
        "ExtendAssignment",
        "WithdrawFromAssignment",
        "GetMarks",
    ),
}


@pytest.mark.parametrize("row", [row for row, (codes, _) in ROWS.items() if OK not in codes[:-1]])
def test_what_is_the_organisers_is_an_assistants_only_within_their_course(world, row):
    name, allowed = row.split()[0], set()
    for caller, token in world.class_tokens.items():
        if world.call(name, world.sound(row), bearer(token))[0] == OK:
            allowed.add(caller)
            if "assistant" in caller and not name.startswith(READS):
                assert next(world.service.client.actions(page_size=1)).by.startswith(
                    "an assistant ("
                )
    expected = {"a student"} if ROWS[row][0] in (STUDENTS, THE_COURSE) else set()
    expected |= {"the assistant"} if row in ASSISTANTS | OWN_COURSE else set()
    expected |= {"another course's assistant"} if row in OWN_COURSE else set()
    assert allowed == expected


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


def text_fields(name):
    return [field for field in METHODS[name].input_type.fields if field.type == field.TYPE_STRING]


OUTSIDERS = ("no token", "the bot's ticket", "the bot", "the owner")
LOOK_UPS = [row for row in ROWS if row.startswith((*READS, "Join", "Leave", "CreateChallenge"))]


@pytest.mark.long
@pytest.mark.parametrize("row", LOOK_UPS)
def test_to_an_outsider_a_private_league_is_as_if_it_did_not_exist(world, row):
    """Each near miss is answered as the real thing is, and nothing but an echo names that."""
    name, hidden = row.split()[0], dict.fromkeys((world.private, world.recluse.name), "x")
    hidden |= dict.fromkeys((world.private_match, world.private_challenge), "99")

    def ask(caller, field=None, text=""):
        change = {field.name: [text] if field.is_repeated else text} if field else {}
        code, said = world.call_as(caller, name, world.sound(row) | change)
        said = said.replace(repr(text), "that", 1)
        assert not [each for each in hidden if repr(each) in said.replace('"', "'")], said
        return code, said.partition("; did you mean")[0] if code != OK else ""

    for caller in OUTSIDERS:
        if ask(caller)[0] == OK:
            for field, (real, tail) in product(text_fields(name), hidden.items()):
                assert ask(caller, field, real) == ask(caller, field, real + tail)


def test_an_entrant_of_a_private_league_is_shown_all_of_it(world):
    private, match = world.private, world.private_match
    for name, request, shown in [
        ("ListLeagues", {}, private),
        ("ListSeasons", {}, private),
        ("ListBots", {}, world.recluse.name),
        ("GetLadder", {"league": private}, private),
        ("GetSeason", {"name": private}, world.recluse.name),
        ("GetRecord", {"id": match}, world.recluse.name),
    ]:
        code, said = world.call(name, request, bearer(world.recluse.token))
        assert (code, shown in said) == (OK, True), name


@pytest.mark.long
def test_no_read_shows_a_person_to_anybody_else_but_the_organiser(world):
    details = {"name": "Ada Example", "email": "ada@example.org", "student_id": "S-00123"}
    details |= {"section": "Tuesday lab", "team": "Red Queens"}
    ada = RosterRow(**details, token=new_token())
    classmate = RosterRow(name="Bo Sample", email="bo@example.org", token=new_token())
    world.service.client.import_roster([ada, classmate], league=world.season)

    def shown_to(token):
        reads = (name for name in METHODS if name.startswith(READS))
        said = "".join(world.call(name, world.sound(name), bearer(token))[1] for name in reads)
        return {column for column, detail in details.items() if detail in said}

    assert shown_to(world.service.token) == details.keys()
    for token in (classmate.token, *map(world.cast.token, OUTSIDERS)):
        assert not shown_to(token)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "field"),
    [
        pytest.param(name, field, id=f"{name}.{field.name}")
        for name in METHODS
        for field in text_fields(name)
    ],
)
def test_a_huge_or_odd_text_is_refused_in_one_short_line(world, name, field):
    sound = world.sound(name)
    values = ["x" * 1_000_000, "\x00\n{*}", "1-" + "9" * 5000, "²-²", "1-99999999999"]
    naming = ("Create", "Register", "Rename", "SignUp", "Add")
    is_new = field.name == "name" and name.startswith(naming)
    if is_new or field.name == "reason":
        del values[3:]
    refusals = {"code": [NO], "keep": [StatusCode.FAILED_PRECONDITION]}.get(
        field.name, [StatusCode.INVALID_ARGUMENT, StatusCode.NOT_FOUND]
    )
    if field.is_repeated:
        values = [[each] for each in values] + [[f"b{number}" for number in range(100_000)]]
    for value in values:
        code, details = world.call_as("the organiser", name, sound | {field.name: value})
        assert code in refusals, (value[:20], details)


@pytest.mark.parametrize("name", ["GetRosterPlan", "ImportRoster"])
@pytest.mark.parametrize("column", ["name", "email", "bot", "student_id", "section", "team"])
def test_a_huge_cell_in_a_class_list_is_refused_in_one_short_line(world, name, column):
    request = class_list()
    request["part"]["rows"][0][column] = "x" * 1_000_000
    assert world.call_as("the organiser", name, request)[0] == StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize("deadline", [0, -1, float("nan"), float("inf"), 1e15])
@pytest.mark.parametrize("name", ["CreateSeason", "ExtendDeadline"])
def test_an_absurd_deadline_is_refused(world, name, deadline):
    request = world.sound(name) | {"deadline": deadline}
    assert world.call_as("the organiser", name, request)[0] == StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize("caller", ["no token", "the bot"])
def test_only_the_organiser_may_send_a_long_request(world, caller):
    assert world.call_as(caller, "GetLeague", {"name": "x" * 5000}) == (
        StatusCode.RESOURCE_EXHAUSTED,
        "a request has at most 4,096 bytes, not 5,003",
    )


@pytest.mark.long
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


@pytest.mark.parametrize(
    "change", [{"games": 2**32 - 1}, {"format": {"round_robin": {"cycles": 2**32 - 1}}}], ids=str
)
def test_an_absurd_season_is_refused_by_a_stated_limit(world, change):
    request = world.sound("CreateSeason") | change
    code, details = world.call_as("the organiser", "CreateSeason", request)
    assert code in (StatusCode.RESOURCE_EXHAUSTED, StatusCode.INVALID_ARGUMENT)
    assert re.search(r"(at most|from 1 to) [\d,]+", details), details
