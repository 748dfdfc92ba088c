"""Who somebody is in the arena, once an OpenID provider has vouched for their account."""

from typing import NamedTuple

from arena.errors import Forbidden
from arena.store import Caller, Store
from arena.store.values import Account


class Place(NamedTuple):
    """One way in which an account is known: on a class list, or as an owner who signed up."""

    caller: Caller
    course: str
    """Its name. Empty for an owner."""
    closed: bool = False


async def places(store: Store, account: Account) -> list[Place]:
    """The newest open course first. An account with none may sign up, unless it is banned."""
    owners, found = {owner.id: owner for owner in await store.owners.all()}, []
    for person in reversed(await store.roster.all()):
        if account.has_address(person.email) and not person.dropped:
            course = await store.courses.get(person.course)
            caller = Caller("owner", owner=person.owner, person=person.id, course=course.id)
            found.append(Place(caller, course.name, course.closed))
    banned = {id for id, owner in owners.items() if owner.banned}
    for owner in owners.values():
        # An address may pass to somebody else, so it is enough for a ban, but not for signing in.
        if owner.subject == account.subject or (owner.banned and account.has_address(owner.email)):
            found.append(Place(Caller("owner", owner=owner.id), ""))
    allowed = [place for place in found if place.caller.owner not in banned]
    if found and not allowed:
        raise Forbidden("the organiser has banned this account")
    return sorted(allowed, key=lambda place: place.closed)
