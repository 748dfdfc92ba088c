"""Every form and personal page, against every kind of caller: the table of calls, for routes."""

from types import SimpleNamespace

import pytest

from arena.dashboard.app import FORMS
from arena.service import bots
from arena.service.access import identify
from arena.service.people import courses, owners
from tests.dashboard import joining_forms, my_forms
from tests.dashboard.manage import rows as manage
from tests.dashboard.seated import owners_form
from tests.referee.test_calls import METHODS
from tests.service.classroom import Classroom

CALLERS = (
    *("a stranger", "another bot", "the bot", "another owner", "the owner"),
    *("a student", "another course's assistant", "the assistant", "the organiser"),
)
ANYONE = set(CALLERS)
ANY_HOLDER = ANYONE - {"a stranger"}
ORGANISER = {"the organiser"}
STAFF = {"the assistant", "the organiser"}
ANY_STAFF = STAFF | {"another course's assistant"}
MANAGERS = {"the bot", "the owner", "the organiser"}

# By path: who may send it, and a function from the world to its address and sound fields.
FORM_ROWS = {
    "/play": (ANYONE, lambda _: ("/play", {"game": "standard", "opponent": "sample:random"})),
    "/play/bots/{bot:name}/allow": (MANAGERS, lambda _: ("/play/bots/mine/allow", {"allowed": 1})),
    "/play/{id}/move": ({"the owner"}, lambda w: owners_form(w, "move")),
    "/play/{id}/resign": ({"the owner"}, lambda w: owners_form(w, "resign")),
    "/sign-in": (ANYONE, lambda w: ("/sign-in", {"token": w.tokens["the owner"]})),
    "/sign-out": (ANYONE, lambda _: ("/sign-out", {})),
    "/sign-up": (ANYONE, joining_forms.sign_up),
    "/choose": (set(), lambda _: ("/choose", {"key": "person:1"})),  # No token may.
    "/account/tokens": (ANY_HOLDER, lambda _: ("/account/tokens", {"label": "laptop"})),
    "/account/revoke": ({"the owner"}, joining_forms.revoke),
    "/account/sign-out": (ANY_HOLDER, lambda _: ("/account/sign-out", {})),
    **{path: (ORGANISER, sound) for path, sound in joining_forms.OF_THE_SITE.items()},
    **{path: (MANAGERS, sound) for path, sound in my_forms.OF_A_BOT.items()},
    **{path: ({"a student"}, sound) for path, sound in my_forms.OF_A_TEAM.items()},
    **{path: (STAFF, sound) for path, sound in manage.FOR_STAFF.items()},
    **{path: (ORGANISER, sound) for path, sound in manage.FOR_THE_ORGANISER.items()},
}
# By address: who may see it.
PAGE_ROWS = {
    "/operator": ORGANISER,
    "/manage/site": ORGANISER,
    "/account": ANY_HOLDER,
    "/choose": ANY_HOLDER,
    "/my": ANY_HOLDER,
    **{f"/my/bots/mine{end}": MANAGERS for end in ("", "/logs", "/challenge")},
    **dict.fromkeys(("/manage", "/manage/new-league"), ANY_STAFF),
    **dict.fromkeys(manage.PAGES, STAFF),
}


@pytest.fixture
async def world(stage, store, organiser, tmp_path, site):
    """The bot `mine` of `the owner`, and the course `ai`, with Ada and the assignment `work`."""
    room = await Classroom(stage, tmp_path / "uploads", "ai").open(2, Ada="", Bo="")
    await room.assign(seconds=3600)
    await courses.create(store, "other")
    tokens = {
        "a stranger": "",
        "a student": room.tokens["Ada"],
        "the assistant": await courses.add_assistant(store, "ai", "Helper"),
        "another course's assistant": await courses.add_assistant(store, "other", "Helper"),
        "the organiser": organiser,
    }
    for whose, name in (("the", "mine"), ("another", "theirs")):
        _, token = await owners.create(store, f"{whose} owner")
        owner = (await identify(store, token)).owner
        tokens[f"{whose} owner"] = token
        tokens[f"{whose} bot"] = (await bots.register(store, name, owner=owner)).token
    return SimpleNamespace(tokens=tokens, room=room, stage=stage, store=store, site=site)


def test_every_form_has_a_row_and_stands_for_a_call_if_it_is_logged():
    assert sorted(form.path for form in FORMS) == sorted(FORM_ROWS)
    assert {form.call for form in FORMS if form.call} <= METHODS.keys()


@pytest.mark.long
@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.path)
async def test_each_form_is_open_to_its_own_callers(form, world, site, redis_server):
    """Each caller finds the arena as the first did."""
    allowed, sound = FORM_ROWS[form.path]
    made = sound(world)
    address, fields = await made if hasattr(made, "__await__") else made
    client, accepted = redis_server.client, set()
    saved = {key: client.dump(key) for key in client.scan_iter()}
    for caller in CALLERS:
        before = client.get("arena:actions:count")
        response = site.get(address, world.tokens[caller], fields)
        if response.status == 303 and not response.headers["Location"].startswith("/sign-in?"):
            accepted.add(caller)
            logged = client.get("arena:actions:count") != before
            assert logged == (bool(form.call) and caller in ANY_STAFF)
            client.flushall()
            for key, value in saved.items():
                client.restore(key, 0, value)
        assert response.status < 500, caller
    assert accepted == allowed


async def test_each_page_is_open_to_its_own_callers(world, site):
    for address, allowed in PAGE_ROWS.items():
        for path in (address, f"/api{address}"):
            seen = {each for each in CALLERS if site.get(path, world.tokens[each]).status == 200}
            assert seen == allowed, path


async def test_a_version_is_shown_to_those_who_manage_its_bot(world, site):
    path = f"/my/bots/mine/versions/{await my_forms.earlier_version(world)}"
    assert {x for x in CALLERS if site.get(path, world.tokens[x]).status == 200} == MANAGERS


async def test_a_season_its_matches_and_all_downloads_are_for_their_own_staff(world, site):
    await manage.played(world)
    for path in manage.ONCE_PLAYED:
        for caller in CALLERS:
            with site.open(path, world.tokens[caller]) as response:
                assert (response.status == 200) == (caller in STAFF), (path, caller)
