"""What every form and session has in common, shown with a form of the test's own."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.dashboard import app, signing_in
from arena.dashboard.forms import Done, Form, form
from arena.dashboard.notices import Notice
from arena.dashboard.visits import site_of
from arena.errors import Refused
from arena.service.access import ORGANISER, new_token, require_token
from arena.service.people import owners, teams
from tests.service.classroom import Classroom


@pytest.fixture(autouse=True)
def done(monkeypatch):
    """The words that the form has been carried out for."""
    words = []

    @form("/sign-in/say", signing_in.sign_in_page, call="Say", by=require_token)
    async def say(sent):
        await asyncio.sleep(0.05)
        if sent.ticked("refuse") and not words:
            raise Refused("not <now>")
        words.append(sent.text("word"))
        return Done(Notice("Said.", secret="the secret", file_name="é/.csv", file=b"a file"))

    monkeypatch.setattr(app, "FORMS", [*app.FORMS, say])
    return words


@pytest.fixture
async def token(store):
    return (await owners.create(store, "someone"))[1]


@pytest.fixture
def visitor(done, site, token):
    return site.sign_in(token)


def test_a_form_that_is_sent_twice_is_carried_out_once(visitor, done):
    once = visitor.form_id()
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda _: visitor.post("/sign-in/say", once=once, word="a"), "123"))
    assert len({(each.status, each.headers["Location"]) for each in replies}) == 1
    visitor.post("/sign-in/say", once=once, word="b")
    visitor.post("/sign-in/say", word="a")
    assert done == ["a", "b", "a"]


def test_a_refused_form_says_why_and_can_be_sent_again(visitor, done):
    once = visitor.form_id()
    refused = visitor.post("/sign-in/say", once=once, refuse="on")
    assert (refused.status, "Not &lt;now&gt;." in refused.text) == (409, True)
    assert visitor.get("/sign-in/say").headers["Location"] == "/sign-in"
    visitor.post("/sign-in/say")
    assert visitor.post("/sign-in/say", once=once, refuse="on").status == 303


def test_no_other_site_or_session_can_send_a_form(site, visitor, token, done):
    assert visitor.post("/sign-in/say", once=site.sign_in(token).form_id()).status == 403
    assert visitor.post("/sign-in/say", once="").status == 403
    for header in ({"Origin": "http://example.org"}, {"Sec-Fetch-Site": "same-site"}):
        sent = {"once": visitor.form_id()}
        assert site.get("/sign-in/say", form=sent, Cookie=visitor.cookie, **header).status == 403
    assert not done
    assert site.get("/sign-in/say", token, form={}).status == 303


def test_a_notice_is_for_its_session_alone_and_redis_cannot_read_it(
    site, visitor, token, redis_server
):
    address = visitor.post("/sign-in/say").headers["Location"]
    file = address.replace("/sign-in", "/download")
    assert "the secret" in visitor.get(address).text
    assert visitor.get(file).text == "a file"
    other = site.sign_in(token)
    assert ("the secret" in other.get(address).text, other.get(file).status) == (False, 404)
    client = redis_server.client
    kept = [f"{key} {client.get(key)}" for key in client.keys() if client.type(key) == "string"]  # noqa: SIM118
    assert not [each for each in kept if "the secret" in each or visitor.cookie[-20:] in each]


async def test_what_staff_send_is_logged_without_its_secrets(done, site, store, organiser):
    site.sign_in(organiser).do("/sign-in/say", word="hello", token="hush")
    [action] = await store.actions.before(None, 10)
    assert (action.call, action.summary, action.outcome) == ("Say", "word='hello'", "done")


def test_a_stranger_is_sent_to_sign_in_and_then_back_with_the_query(done, site, token):
    assert site.get("/sign-in/say", form={}).headers["Location"] == "/sign-in?next=%2Fsign-in%2Fsay"
    assert 'name="next" value="/live?league=main"' in site.get("/live?league=main").text
    signed_in = site.get("/sign-in", form={"token": token, "next": "/live?league=main"})
    assert signed_in.headers["Location"] == "/live?league=main"
    refused = site.get("/sign-in", form={"token": "wrong", "next": "/live?league=main"})
    assert 'name="next" value="/live?league=main"' in refused.text


def test_signing_out_ends_the_stream_of_another_window_and_no_other_session(site, organiser):
    visitor, other = site.sign_in(organiser), site.sign_in(organiser)
    assert organiser not in visitor.cookie
    with site.open("/events/operator", Cookie=visitor.cookie) as stream:
        assert stream.readline().startswith(b"data:")
        visitor.post("/sign-out")
        assert stream.read().endswith(b"event: closed\ndata: {}\n\n")
    assert (visitor.get("/operator").status, other.get("/operator").status) == (403, 200)


async def test_a_session_ends_with_the_token_that_opened_it(site, store, organiser):
    await store.tokens.add(kept := new_token(), ORGANISER)
    old, new = site.sign_in(organiser), site.sign_in(kept)
    await store.tokens.revoke([ORGANISER], keep=kept)
    assert (old.get("/operator").status, new.get("/operator").status) == (403, 200)


async def test_a_form_is_refused_if_its_session_ends_while_it_comes(
    site, store, organiser, monkeypatch
):
    visitor, read = site.sign_in(organiser), Form.read

    async def read_and_revoke(self, request, caller):
        fields = await read(self, request, caller)
        await site_of(request).store.tokens.revoke([ORGANISER])
        return fields

    monkeypatch.setattr(Form, "read", read_and_revoke)
    visitor.post("/manage/site/registration", mode="open")
    assert (await store.owners.registration()).mode == "closed"


@pytest.mark.parametrize("path", ["/sign-out", "/sign-in/say"])
def test_nobody_can_fill_the_store_with_what_their_forms_leave(
    done, site, token, path, redis_server, monkeypatch
):
    monkeypatch.setattr("arena.store.sessions._KEPT_A_SENDER", 2)
    counts = []
    for once in "abcd":
        assert site.get(path, token * ("say" in path), {"once": once}).status == 303
        counts.append(redis_server.client.dbsize())
    assert counts[-1] == counts[1]


async def test_a_session_ends_when_its_student_is_dropped(site, stage, store, tmp_path):
    room = await Classroom(stage, tmp_path, "ai").open(Ada="")
    visitor = site.sign_in(room.tokens["Ada"])
    assert "Sign out" in visitor.get("/").text
    await teams.drop(store, "Ada")
    await room.enrol(Ada="")
    assert "Sign out" not in visitor.get("/").text


def test_one_session_too_many_signs_the_oldest_out(site, organiser, clock):
    visitors = []
    for _ in range(21):
        clock.seconds += 1
        visitors.append(site.sign_in(organiser))
    assert [each.get("/operator").status for each in visitors[:2]] == [403, 200]


async def test_a_student_sees_the_replay_of_their_own_marking_once_released(site, stage, tmp_path):
    room = await Classroom(stage, tmp_path, "ai").open(Ada="", Bo="")
    await room.submit("Ada")
    await room.assign(max_games=2)
    await room.play_out(11)
    [match] = (await room.marks())["Ada"]["baselines"][0]["matches"]

    def statuses():
        paths = f"/matches/{match}", f"/api/matches/{match}/replay/1/1"
        return [
            site.get(path, room.tokens[name]).status for name in ("Ada", "Bo") for path in paths
        ]

    assert statuses() == [404] * 4
    await room.change(released=True)
    assert statuses() == [200, 200, 404, 404]
