"""The organiser's page for the site as a whole: what it says, who may join, and its owners."""

from msgspec.structs import asdict

from arena.dashboard.forms import Done, Sent, form
from arena.dashboard.notices import Notice
from arena.dashboard.pages import page
from arena.dashboard.paging import pager
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit, address_for_links
from arena.errors import InvalidInput, quoted
from arena.links import sign_in_link, sign_up_link
from arena.names import fold
from arena.service import bots, site
from arena.service.access import require_organiser
from arena.service.people import bans, owners
from arena.v1 import owners_pb2, site_pb2
from arena.wire.choices import choice_to_wire

_OWNERS = 50
_MODES = {
    "closed": "Closed: you add the owners",
    "invitation": "By invitation code",
    "open": "Open to anyone",
}


@page("/manage/site", "site_settings.html", personal=True)
async def site_page(visit: Visit) -> Data:
    visit.require_organiser()
    store, wanted = visit.store, visit.query.get("find", "")
    found = [
        owner
        for owner in reversed(await owners.list_all(store))
        if fold(wanted) in fold("\n".join([owner.name, owner.email, *owner.people, *owner.bots]))
    ]
    pages, registration = pager(visit, len(found), _OWNERS), await store.owners.registration()
    return {
        "site": asdict(await store.site.details()),
        "longest": site.LONGEST,
        "registration": {"mode": registration.mode, "quota": registration.quota, "modes": _MODES},
        "find": wanted,
        "owners": pages.of(found),
        "owner_pages": pages,
    }


@form("/manage/site/details", site_page, call="UpdateSite", by=require_organiser)
async def set_details(sent: Sent) -> Done:
    given = {name: sent.text(name) for name in site.LONGEST if name in sent.fields}
    await site.update(sent.store, site_pb2.Site(**given))
    return Done("Saved.")


@form("/manage/site/registration", site_page, call="UpdateRegistration", by=require_organiser)
async def set_registration(sent: Sent) -> Done:
    if (mode := sent.text("mode")) not in _MODES:
        raise InvalidInput(f"registration is closed, invitation or open, not {quoted(mode)}")
    # Setting the mode again would end the code that people have been sent.
    same = mode == (await sent.store.owners.registration()).mode and not sent.ticked("renew")
    chosen = 0 if same else choice_to_wire(owners_pb2.RegistrationMode, mode)
    if not (code := await owners.set_registration(sent.store, chosen, _quota(sent))):
        return Done("Saved.")
    text = f"Entrants sign up with the code {code}, or by this link. Copy it now."
    return Done(Notice(text, secret=sign_up_link(await address_for_links(sent.request), code)))


@form("/manage/site/owners", site_page, call="CreateOwner", by=require_organiser)
async def add_owner(sent: Sent) -> Done:
    owner, token = await owners.create(sent.store, sent.text("name"), _quota(sent))
    text = f"Send {owner.name} this link, which signs them in. Copy it now."
    return Done(Notice(text, secret=sign_in_link(await address_for_links(sent.request), token)))


@form("/manage/site/ban", site_page, call="BanOwner", by=require_organiser)
async def ban(sent: Sent) -> Done:
    return Done(f"{(await bans.ban(sent.store, sent.text('key'))).name} is banned.")


@form("/manage/site/unban", site_page, call="UnbanOwner", by=require_organiser)
async def unban(sent: Sent) -> Done:
    return Done(f"{(await bans.unban(sent.store, sent.text('key'))).name} is back.")


@form("/manage/site/rename", site_page, call="RenameBot", by=require_organiser)
async def rename_bot(sent: Sent) -> Done:
    name = await bots.rename(sent.store, sent.text("bot"), sent.text("name"))
    return Done(f"It is now {name}. Past records keep its old name.")


def _quota(sent: Sent) -> int | None:
    return sent.number("quota") if sent.text("quota") else None


FORMS = [set_details, set_registration, add_owner, ban, unban, rename_bot]
ROUTES = site_page.routes()
