"""Signing in through a real provider."""

import json
import re
from base64 import urlsafe_b64encode
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest

from arena.service import site as site_service
from arena.service.people import bans, erasure, owners, roster, teams
from arena.stack.doctor import check_provider
from arena.store import Caller
from arena.store.upload_folder import UploadFolder
from arena.v1.owners_pb2 import REGISTRATION_MODE_INVITATION, REGISTRATION_MODE_OPEN
from arena.v1.roster_pb2 import RosterRow
from arena.v1.site_pb2 import Site
from tests.dashboard.site import Visitor, text_of
from tests.service.classroom import Classroom
from tests.store.keys import lost_keys

ADA = "ada@example.org"


@pytest.fixture
def site(site, fresh_site, clock, provider):
    return fresh_site(clock, provider=provider.client_of(site))


class Attempt:
    """A browser on its way to the provider and back."""

    def __init__(self, site, provider, next="/"):
        self.site, self.provider = site, provider
        left = site.get(f"/sign-in/provider?next={next}")
        self.url, self.cookie = left.headers["Location"], left.headers["Set-Cookie"].split(";")[0]

    def answer(self, **fields):
        back = self.provider.http.post(self.url, data=fields)
        assert back.is_redirect, back.text
        return back.headers["Location"].removeprefix(self.site.url)

    def finish(self, **fields):
        return self.site.get(self.answer(**fields), Cookie=self.cookie)


def session_of(response):
    cookies = response.headers.get_all("Set-Cookie", [])
    return next((each for each in cookies if each.startswith("arena_session")), "")


@pytest.fixture
def sign_in(site, provider):
    def sign_in(email=ADA, subject="ada", next="/", verified=True):
        provider.add(subject, email, verified)
        back = Attempt(site, provider, next).finish(sub=subject)
        visitor = Visitor(site, session_of(back))
        visitor.to, visitor.told = back.headers["Location"], text_of(back)
        return visitor

    return sign_in


def holder(visitor):
    return json.loads(visitor.get("/api/account").text).get("holder")


def after(visitor, path, **fields):
    """The visitor with the session that a form gives."""
    return Visitor(visitor.site, session_of(visitor.post(path, **fields)))


@pytest.fixture
async def room(stage, tmp_path):
    return await Classroom(stage, tmp_path, "ai").open(Ada="", Ross="")


def test_a_verified_address_on_a_class_list_signs_that_student_in(sign_in, room):
    ada = sign_in("ADA@example.org", next="/live")
    assert (ada.to, holder(ada)) == ("/live", {"person": "Ada", "course": "ai"})
    assert sign_in(next="//example.org").to == "/my"
    assert holder(sign_in("roß@example.org", "another")) is None


@pytest.mark.parametrize("verified", [False, "false", None])
def test_an_address_that_is_not_verified_is_refused(sign_in, room, verified):
    visitor = sign_in(verified=verified)
    assert (visitor.cookie, "has not verified" in visitor.told) == ("", True)


def test_an_answer_is_good_once_and_only_for_the_attempt_that_asked(site, provider, room):
    provider.add("ada", ADA)
    mine, other = Attempt(site, provider), Attempt(site, provider)
    answer = mine.answer(sub="ada")
    for cookie in ("", other.cookie, "arena_signing_in=state"):
        refused = site.get(answer, Cookie=cookie)
        assert (refused.status, "another browser" in refused.text) == (403, True)
    assert session_of(site.get(answer, Cookie=mine.cookie))
    assert site.get(answer, Cookie=mine.cookie).status == 503

    other.url = re.sub(r"nonce=\w+", "nonce=another", other.url)
    assert other.finish(sub="ada").status == 503


def test_the_code_is_exchanged_with_the_verifier_of_its_challenge(
    site, provider, room, monkeypatch
):
    """This provider does not check that itself."""
    sent, send = {}, httpx2.AsyncHTTPTransport.handle_async_request

    async def spy(transport, request):
        sent.update(parse_qsl((await request.aread()).decode()))
        return await send(transport, request)

    monkeypatch.setattr(httpx2.AsyncHTTPTransport, "handle_async_request", spy)
    (attempt := Attempt(site, provider)).finish(sub="ada")
    asked = dict(parse_qsl(urlsplit(attempt.url).query))
    challenge = urlsafe_b64encode(sha256(sent["code_verifier"].encode()).digest()).decode()
    assert (asked["code_challenge_method"], asked["code_challenge"] + "=") == ("S256", challenge)


def test_a_refusal_or_failure_at_the_provider_is_told_on_the_sign_in_page(
    site, fresh_site, provider
):
    assert "School did not sign you in" in Attempt(site, provider).finish(action="deny").text
    site = fresh_site(provider=provider.client_of(site, client_secret="wrong"))
    failed = Attempt(site, provider).finish(sub="ada")
    assert (failed.status, "School failed" in failed.text) == (503, True)
    site = fresh_site(provider=provider.client_of(site, issuer=f"{provider.issuer}/nowhere"))
    assert "School failed" in site.get("/sign-in/provider").text
    assert fresh_site().get("/sign-in/provider").status == 404


async def test_only_an_account_moves_between_its_courses(site, sign_in, room, stage, tmp_path):
    await Classroom(stage, tmp_path, "games").open(Ada="")
    ada, ids = sign_in(), [f"person:{each.id}" for each in await stage.store.roster.all()]
    assert (ada.to, holder(ada)["course"]) == ("/choose?next=%2Fmy", "games")
    assert ada.post("/choose", key=ids[1]).status == 403
    moved = after(ada, "/choose", key=ids[0])
    assert (holder(ada), holder(moved)["course"]) == (None, "ai")

    made = re.search(r"arena_[\w-]{43}", moved.do("/account/tokens", label="laptop"))[0]
    for token in (room.tokens["Ada"], made):
        by_token = site.sign_in(token)
        assert "games" not in by_token.get("/choose").text
        assert by_token.post("/choose", key=ids[2]).status == 403

    elsewhere = sign_in()
    moved.post("/account/sign-out")
    assert [holder(each) for each in (moved, elsewhere, by_token)] == [None] * 3


@pytest.mark.long
@pytest.mark.parametrize("cause", ["rotation", "drop", "erasure", "ban", "a corrected address"])
async def test_an_accounts_session_ends(sign_in, room, store, cause):
    ada, caller = sign_in(), await room.caller("Ada")
    assert holder(ada)
    match cause:
        case "rotation":
            await store.tokens.revoke([caller], keep=room.tokens["Ada"])
        case "drop":
            await teams.drop(store, "Ada")
        case "erasure":
            await erasure.erase(store, room.folder, ADA)
        case "ban":
            await bans.ban(store, await store.owners.name(caller.owner))
        case "a corrected address":
            rows = [RosterRow(name=n, email=f"{n}@example.org") for n in ("Ada", "Ross")]
            rows[0].email = "another.ada@example.org"
            await roster.import_all(store, rows, "", "secret", "ai")
    assert holder(ada) is None
    assert bool(holder(sign_in())) == (cause == "rotation")


async def test_an_account_on_no_list_signs_up_as_registration_allows(sign_in, store):
    ada = sign_in()
    assert (ada.to, "is on no class list" in ada.get(ada.to).text) == ("/sign-up", True)
    assert ada.post("/sign-up", name="Ada").status == 403

    code = await owners.set_registration(store, REGISTRATION_MODE_INVITATION, None)
    ada = sign_in(next=f"/sign-up?code={code}")
    assert f'value="{code}"' in ada.get(ada.to).text
    assert ada.post("/sign-up", name="Ada", code="wrong").status == 403
    assert holder(after(ada, "/sign-up", name="Ada", code=code))["owner"] == "Ada"
    assert ada.post("/sign-up", name="Ada again", code=code).status == 409
    assert await store.tokens.held_by(Caller("owner", owner="1")) == []

    assert holder(sign_in("a.new.address@example.org"))["owner"] == "Ada"
    assert holder(sign_in(ADA, "whoever has that address next")) is None


@pytest.fixture
async def signed_up(sign_in, store):
    await owners.set_registration(store, REGISTRATION_MODE_OPEN, None)
    return after(sign_in(), "/sign-up", name="Team Dix")


async def test_a_banned_owner_cannot_return_until_it_is_lifted(signed_up, sign_in, store):
    waiting = sign_in(ADA, "a second account")
    await bans.ban(store, "Team Dix")
    assert waiting.post("/sign-up", name="Another").status == 403
    for visitor in (sign_in(), sign_in("new@example.org"), sign_in(ADA, "a third account")):
        assert (visitor.cookie, "has banned this account" in visitor.told) == ("", True)
    await bans.unban(store, "Team Dix")
    assert (holder(signed_up), holder(sign_in())["owner"]) == (None, "Team Dix")


@pytest.mark.long
@pytest.mark.parametrize("who", [ADA, "Team Dix", "Ada"])
async def test_a_backup_keeps_the_link_and_erasure_removes_it(
    signed_up, sign_in, room, store, redis_server, tmp_path, who
):
    client = redis_server.client
    assert await lost_keys(store, client, UploadFolder(tmp_path), tmp_path / "a.zip") == []
    visitor = after(sign_in(), "/choose", key="owner:1")
    assert holder(visitor)["owner"] == "Team Dix"
    other = sign_in()
    await erasure.erase(store, room.folder, who)
    assert (holder(visitor), holder(other), sign_in().to) == (None, None, "/sign-up")
    kept = [client.get(key) for key in client.scan_iter(_type="string")]
    kept += [client.hgetall(key) for key in client.scan_iter(_type="hash")]
    assert not re.search("ada@|/ada| ada", str(kept), re.IGNORECASE)


async def test_the_provider_is_told_the_sites_public_address(site, store):
    await site_service.update(store, Site(address="https://arena.example.org"))
    left = site.get("/sign-in/provider")
    asked = dict(parse_qsl(urlsplit(left.headers["Location"]).query))
    assert asked["redirect_uri"] == "https://arena.example.org/sign-in/callback"
    assert "Secure" in left.headers["Set-Cookie"]


@pytest.mark.parametrize(
    ("change", "address", "state", "said"),
    [
        ({}, "https://a.example", "ok", "must allow https://a.example/sign-in/callback"),
        ({}, "", "warning", "arena site set --address"),
        ({"CLIENT_SECRET": ""}, "", "failed", "set ARENA_OIDC_CLIENT_SECRET"),
        ({"ISSUER": "{}/.well-known/openid-configuration"}, "", "failed", "does not have"),
        ({"ISSUER": "{}/nowhere"}, "", "failed", "404"),
        ({"ISSUER": "localhost"}, "", "failed", "begins with https://"),
    ],
)
def test_the_doctor_checks_the_settings(provider, monkeypatch, change, address, state, said):
    assert list(check_provider(address)) == []
    for name, value in ({"ISSUER": "{}/", "CLIENT_ID": "a", "CLIENT_SECRET": "b"} | change).items():
        monkeypatch.setenv(f"ARENA_OIDC_{name}", value.format(provider.issuer))
    [finding] = check_provider(address)
    assert (finding.state, said in finding.detail + finding.fix) == (state, True)
