"""Owners, and the terms on which people become owners."""

from msgspec.structs import replace

from arena.errors import Forbidden, OverLimit, Refused
from arena.limits import limits
from arena.names import check_name
from arena.service.access import new_code, new_token, plain_code
from arena.service.people import accounts
from arena.service.people.roster_plan import by_owner
from arena.store import Bot, Store
from arena.store.owners import Owner, Registration
from arena.store.values import Account
from arena.v1 import owners_pb2
from arena.wire.choices import choice_from_wire, choice_to_wire


async def create(
    store: Store,
    name: str,
    quota: int | None = None,
    most: int | None = None,
    account: Account | None = None,
) -> tuple[owners_pb2.Owner, str]:
    """Returns the owner and their token, unless there are `most` owners already.

    One who has an `account` signs in with that, and is given no token.
    """
    name, token = check_name(name), "" if account else new_token()
    owner = Owner(await store.owners.new_id(name), name, quota)
    if account:
        owner = replace(owner, subject=account.subject, email=account.email)
    if not await store.owners.add(owner, token, most):
        raise OverLimit(f"sign-up has reached its limit of {most:,} owners: ask the organiser")
    return await report(store, owner), token


async def sign_up(
    store: Store, name: str, code: str, host: str, account: Account | None = None
) -> tuple[owners_pb2.Owner, str]:
    match (await store.owners.registration()).mode:
        case "closed":
            raise Forbidden("registration is closed: ask the organiser for a token")
        case "invitation":
            await _check_code(store, code, host)
    if account and await accounts.places(store, account):
        raise Refused("that account has a place here already: sign in with it")
    return await create(store, name, most=limits().owners, account=account)


async def list_all(store: Store) -> list[owners_pb2.Owner]:
    registration, people = await store.owners.registration(), await store.roster.all()
    bots = by_owner(await store.bots.all())
    reports = {
        owner.id: _report(owner, registration, bots[owner.id])
        for owner in await store.owners.all()
        if not owner.erased
    }
    for person in people:
        if person.owner in reports and not person.dropped:
            reports[person.owner].people.append(person.name)
    return list(reports.values())


async def update(store: Store, request: owners_pb2.UpdateOwnerRequest) -> owners_pb2.Owner:
    owner = await store.owners.named(request.name)
    if request.HasField("quota") or request.usual_quota:
        quota = None if request.usual_quota else request.quota
        owner = await store.owners.update(owner.id, lambda stored: replace(stored, quota=quota))
    return await report(store, owner)


async def report(store: Store, owner: Owner) -> owners_pb2.Owner:
    return _report(owner, await store.owners.registration(), await store.bots.of_owner(owner.id))


async def registration(store: Store) -> owners_pb2.Registration:
    stored = await store.owners.registration()
    mode = choice_to_wire(owners_pb2.RegistrationMode, stored.mode)
    return owners_pb2.Registration(mode=mode, quota=stored.quota)


async def set_registration(store: Store, mode: int, quota: int | None) -> str:
    """Returns the new invitation code, if the mode is one that has a code."""
    chosen = choice_from_wire(owners_pb2.RegistrationMode, mode)
    code = new_code() if chosen == "invitation" else ""
    await store.owners.set_registration(chosen, plain_code(code) if chosen else None, quota)
    return code


async def _check_code(store: Store, code: str, host: str) -> None:
    if not (code := plain_code(code)):
        raise Forbidden("registration is by invitation: give the organiser's code with --code")
    most = limits().guesses
    match await store.owners.try_code(code, host, most):
        case "wrong":
            raise Forbidden("that is not the invitation code, or it has been renewed")
        case "spent":
            raise OverLimit(f"the limit is {most:,} wrong codes a minute from one host: wait")


def _report(owner: Owner, registration: Registration, bots: list[Bot]) -> owners_pb2.Owner:
    banned = {bot.id for bot in owner.banned_bots}
    return owners_pb2.Owner(
        name=owner.name,
        quota=owner.quota_under(registration),
        bots=[bot.name for bot in bots if bot.id in banned or not bot.retired],
        banned=owner.banned,
        email=owner.email,
    )
