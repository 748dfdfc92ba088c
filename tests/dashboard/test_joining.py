"""Signing up, one's own tokens, the organiser's page for the site, and the manual."""

import json
import re
from pathlib import Path

import pytest

from arena.errors import Unauthenticated
from arena.links import sign_in_link
from arena.service.access import identify
from arena.service.people import bans, courses, erasure, owners
from arena.store import Presence
from arena.v1.owners_pb2 import REGISTRATION_MODE_INVITATION
from tests.dashboard.site import Visitor

TOKEN = re.compile(r"arena_[\w-]{43}")


@pytest.fixture
async def token(store):
    return (await owners.create(store, "Ada"))[1]


def tokens_of(visitor):
    return json.loads(visitor.get("/api/account").text)["tokens"]


async def test_signing_up_takes_the_invitation_and_keeps_what_was_typed(site, store, token):
    assert "Nobody can sign up" in site.get("/sign-up").text
    assert site.get("/sign-up", form={"name": "Bo"}).status == 403
    code = await owners.set_registration(store, REGISTRATION_MODE_INVITATION, None)
    assert site.get("/sign-up", form={"name": "Bo", "code": "wrong"}).status == 403
    taken = site.get("/sign-up", form={"name": "ada", "code": code})
    assert (taken.status, 'value="ada"' in taken.text, code in taken.text) == (409, True, True)

    stranger = Visitor(site, "")
    fields = {"name": "Bo", "code": code, "once": stranger.form_id()}
    first, again = (site.get("/sign-up", form=fields).headers for _ in range(2))
    assert first["Set-Cookie"] == again["Set-Cookie"]
    welcome = Visitor(site, first["Set-Cookie"]).get(first["Location"]).text
    assert await store.owners.name((await identify(store, TOKEN.search(welcome)[0])).owner) == "Bo"


@pytest.mark.parametrize(
    "sent", [sign_in_link("https://a.example", "{}"), "arena login --token {} a"]
)
def test_a_whole_link_or_login_line_may_be_pasted_for_a_token(site, token, sent):
    assert site.sign_in(sent.format(token)).get("/account").status == 200


async def test_a_token_is_made_listed_and_revoked_alone(site, store, token, clock):
    await store.referees.beat("r", "arena.example.org:1", Presence({}, tls=True))
    ada = site.sign_in(token)
    assert ada.post("/account/revoke", key=tokens_of(ada)[0]["id"]).status == 409
    page = ada.do("/account/tokens", label="<laptop>")
    laptop = re.search(r"arena login --token (\S+) grpcs://arena.example.org:1<", page)[1]
    there, (first, second) = site.sign_in(laptop), tokens_of(ada)
    assert (first["of_this_browser"], second["label"], second["made"]) == (
        True,
        "<laptop>",
        clock(),
    )
    assert not TOKEN.search(ada.get("/account").text + ada.get("/api/account").text)

    ada.do("/account/revoke", key=second["id"])
    with pytest.raises(Unauthenticated):
        await identify(store, laptop)
    assert (there.get("/account").status, tokens_of(ada)) == (303, [first])
    assert await store.tokens.notes() == {}


@pytest.mark.parametrize("cause", ["signing out everywhere", "erasure", "ban", "removal"])
async def test_a_session_and_its_stream_end(site, store, folder, token, cause):
    if cause == "removal":
        await courses.create(store, "ai")
        token = await courses.add_assistant(store, "ai", "Helper")
    visitor, other = site.sign_in(token), site.sign_in(token)
    with site.open("/events/live", Cookie=visitor.cookie) as stream:
        assert stream.readline().startswith(b"data:")
        match cause:
            case "signing out everywhere":
                other.post("/account/sign-out")
            case "erasure":
                await erasure.erase(store, folder, "Ada")
            case "ban":
                await bans.ban(store, "Ada")
                assert "has banned" in site.get("/sign-in", form={"token": token}).text
            case "removal":
                await courses.remove_assistant(store, "ai", "Helper")
        assert stream.read().endswith(b"event: closed\ndata: {}\n\n")
    assert visitor.get("/account").status == 303
    assert (site.get("/api/account", token).status == 200) == (cause == "signing out everywhere")


def test_the_sites_details_are_on_its_pages_as_text(site, organiser):
    fields = ("title", "description", "contact", "announcement", "install")
    visitor = site.sign_in(organiser)
    visitor.do("/manage/site/details", **{name: f'<b>"the {name}' for name in fields})
    for path, shown in {"/": fields, "/nowhere": fields[:4], "/tutorial": fields}.items():
        page = site.get(path).text
        assert ("<b>" in page, [name for name in fields if f"the {name}" in page]) == (
            False,
            [*shown],
        )
    refused = visitor.post("/manage/site/details", title="Spring", address="nowhere")
    assert (refused.status, 'value="Spring"' in refused.text) == (400, True)


async def test_saving_registration_keeps_the_code_unless_a_new_one_is_asked_for(
    site, store, organiser
):
    def save(**fields):
        page = visitor.do("/manage/site/registration", mode="invitation", **fields)
        return re.findall(rf"{site.url}/sign-up\?code=([\w-]+)", page)

    def signs_up(name):
        return site.get("/sign-up", form={"name": name, "code": code}).status == 303

    visitor = site.sign_in(organiser)
    [code] = save()
    assert (save(quota="7"), signs_up("Bo")) == ([], True)
    assert (len(save(renew="on")), signs_up("Cy")) == (1, False)
    assert (await store.owners.registration()).quota == 7
    assert visitor.post("/manage/site/registration", mode="open", quota="-1").status == 400


async def test_an_owner_is_found_by_any_of_their_names(site, store, organiser, token):
    await owners.create(store, "Bo")
    found = site.json("/manage/site?find=ADA", organiser)["owners"]
    assert [owner["name"] for owner in found] == ["Ada"]


async def test_the_tutorial_has_this_arenas_address_and_install_line(site, store):
    assert "HOST/pinochle-arena.git" in site.get("/tutorial").text
    await store.referees.beat("r", "arena.example.org:1", Presence({}, tls=True))
    await store.site.change({"install": r"pip install .\1.whl"})
    page = site.get("/tutorial").text
    assert ("HOST/" in page, r"pip install .\1.whl" in page) == (False, True)
    assert "export ARENA_URL=grpcs://arena.example.org:1 " in page


def test_every_link_of_the_served_manual_leads_to_a_page_and_a_heading(site):
    names = [file.stem for file in (Path(__file__).parents[2] / "docs").glob("*.md")]
    pages = {path: site.get(path).text for path in ("/tutorial", "/rules")}
    pages |= {f"/manual/{name}": site.get(f"/manual/{name}").text for name in names}
    links = {
        (path or here, anchor)
        for here, page in pages.items()
        for path, anchor in re.findall(
            r'(?:href|src)="(?!http)([^"#]*)#?([^"]*)"', page.partition("<article>")[2]
        )
    }
    assert len(links) > 100
    for path, anchor in links:
        if path in pages:
            assert not anchor or f'id="{anchor}"' in pages[path], (path, anchor)
        else:
            with site.open(path) as response:
                assert response.status == 200, path
    assert site.get("/manual/..~2FREADME").status == 404
